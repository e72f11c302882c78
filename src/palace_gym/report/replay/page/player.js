"use strict";
// The controls, and the loop that draws whatever has changed.
const byId = (id) => document.getElementById(id);
const MILLISECONDS_BETWEEN_PANELS = 120; // while it plays

class Camera {
  fit([left, top, right, bottom]) {
    this.scale = Math.min(64, Math.max(40, this.width - 36) / (right - left), Math.max(40, this.height - 56) / (bottom - top));
    this.widest = this.scale / 2;
    this.centreOn((left + right) / 2, (top + bottom) / 2 - 8 / this.scale);
    this.isFitted = true;
  }

  centreOn(x, y) {
    this.left = x - this.width / 2 / this.scale;
    this.top = y - this.height / 2 / this.scale;
  }

  pan(right, down) {
    Object.assign(this, { left: this.left - right / this.scale, top: this.top - down / this.scale, isFitted: false });
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(-x, -y);
    this.scale = Math.min(160, Math.max(this.widest, this.scale * factor));
    this.pan(x, y);
  }

  // Whether a point, or the box around two, is in sight.
  shows(x, y, otherX = x, otherY = y, margin = 2) {
    const isAcross = Math.max(x, otherX) > this.left - margin && Math.min(x, otherX) < this.left + this.width / this.scale + margin;
    return isAcross && Math.max(y, otherY) > this.top - margin && Math.min(y, otherY) < this.top + this.height / this.scale + margin;
  }
}

class Player {
  constructor(run) {
    Object.assign(this, { run, camera: new Camera(), time: run.first, chosen: NONE, isPlaying: false, panelsDue: 0 });
    // One opaque canvas is shown, which is the cheapest for a browser. The backdrop is floor and lanes.
    for (const layer of ["floor", "lanes", "backdrop"]) this[layer] = document.createElement("canvas");
    for (const canvas of [this.floor, this.lanes, this.backdrop]) canvas.getContext("2d", { willReadFrequently: true });
    byId("fleet").getContext("2d", { alpha: false });
    this.stale = new Set();
    this.resize();
    this.listen();
    this.followLink();
    if (!location.hash && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play(true);
  }

  refresh(...layers) {
    for (const layer of layers) this.stale.add(layer);
    this.request ??= requestAnimationFrame((now) => this.frame(now));
  }

  frame(now) {
    const { run, camera, stale } = this;
    this.request = undefined;
    if (this.isPlaying) {
      const seconds = Math.min(0.25, (now - (this.lastFrame ?? now)) / 1000);
      this.time = Math.min(run.last, this.time + seconds * byId("speed").value);
      this.lastFrame = now;
      if (this.time === run.last) this.play(false);
    }
    if (Math.floor(this.time) !== run.step) {
      run.goTo(Math.floor(this.time));
      stale.add("lanes").add("panels");
    }
    const layers = Object.fromEntries(["lanes", "jobs", "names"].map((name) => [name, byId(`show-${name}`).checked]));
    this.updateBackdrop(layers);
    drawFleet(byId("fleet"), this.backdrop, run, camera, this.time, this.chosen, layers);
    if (stale.has("panels") && (!this.isPlaying || now >= this.panelsDue)) {
      this.fillPanels();
      this.panelsDue = now + MILLISECONDS_BETWEEN_PANELS;
      stale.delete("panels");
    }
    if (this.isPlaying || this.laying) this.refresh();
  }

  // While it plays or the camera moves, the lanes get a slice of each frame; at rest they are drawn whole.
  updateBackdrop(layers) {
    const hasMoved = this.stale.delete("floor");
    if (hasMoved) drawFloor(this.floor, this.run, this.camera);
    if (hasMoved || (this.stale.has("lanes") && !(this.isPlaying && this.laying))) {
      this.laying = drawLanes(this.lanes, this.run, this.camera, layers);
      this.stale.delete("lanes");
    }
    if (!this.laying) return;
    let slices = hasMoved ? 4 : this.isPlaying ? 1 : Infinity;
    while (this.laying && slices-- > 0) if (this.laying.next().done) this.laying = undefined;
    if (this.laying && !hasMoved) return;
    const pen = this.backdrop.getContext("2d");
    pen.drawImage(this.floor, 0, 0);
    if (!this.laying) pen.drawImage(this.lanes, 0, 0);
    this.backdrop.crowd = undefined;
  }

  fillPanels() {
    const { run } = this;
    byId("scrub").value = run.step;
    const minutes = run.step_seconds ? `\n${((run.step * run.step_seconds) / 60).toFixed(1)} min` : "";
    byId("clock").replaceChildren(`step ${run.step.toLocaleString("en")}`, element("span", "faint", ` / ${run.steps.toLocaleString("en")}${minutes}`));
    const held = agentsWhere(run, (agent) => run.isHeld(agent, run.step)).length;
    const tally = { "jobs done": run.done, late: run.late, unfinished: run.open.size, held };
    byId("tally").replaceChildren(...Object.entries(tally).flatMap(([name, count]) => [element("dd", "", count.toLocaleString("en")), element("dt", "", name)]));
    byId("faults").replaceChildren(...[...run.faultsOn.keys()].map((fault) => element("span", "", run.faults[fault].id.replace(/^INJ-|-001$/g, ""))));
    byId("inspector").replaceChildren(...inspect(run, this.chosen));
  }

  play(isPlaying) {
    if (isPlaying && this.time >= this.run.last) this.time = this.run.first;
    this.time = isPlaying ? this.time : Math.floor(this.time);
    Object.assign(this, { isPlaying, lastFrame: undefined });
    byId("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play");
    this.refresh();
  }

  seek(step) {
    this.play(false);
    this.time = Math.min(this.run.last, Math.max(this.run.first, Math.floor(step) || 0));
  }

  choose(agent) {
    this.chosen = Number.isInteger(agent) && agent >= 0 && agent < this.run.team ? agent : NONE;
    if (document.activeElement !== byId("agent")) byId("agent").value = this.chosen === NONE ? "" : agent;
    const [x, y] = this.run.place(Math.max(0, this.chosen), this.time);
    if (this.chosen !== NONE && !this.camera.shows(x, y, x, y, 0)) this.move(() => this.camera.centreOn(x, y));
    this.refresh("panels");
  }

  move(change) {
    change();
    this.refresh("floor");
  }

  // replay.html#step=120&agent=3
  followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    if (link.has("step")) this.seek(Number(link.get("step")));
    if (link.has("agent")) this.choose(Number(link.get("agent").replace("agent_", "")));
  }

  resize() {
    const fitTo = (canvas, { clientWidth, clientHeight }) => {
      canvas.width = Math.max(1, Math.round(clientWidth * devicePixelRatio));
      canvas.height = Math.max(1, Math.round(clientHeight * devicePixelRatio));
    };
    for (const canvas of [this.floor, this.lanes, this.backdrop, byId("fleet")]) fitTo(canvas, byId("stage"));
    fitTo(byId("history"), byId("history"));
    Object.assign(this.camera, { width: byId("stage").clientWidth, height: byId("stage").clientHeight });
    this.move(() => this.camera.isFitted === false || this.camera.fit(this.run.floor.bounds));
    drawHistory(byId("history"), this.run);
  }

  pointedAt({ offsetX, offsetY }) {
    const { run, camera } = this;
    const [x, y] = [camera.left + offsetX / camera.scale, camera.top + offsetY / camera.scale];
    let [agent, nearest] = [NONE, Math.max(0.5, 9 / camera.scale)];
    for (let other = 0; other < run.team; other++) {
      const [otherX, otherY] = run.place(other, this.time);
      const distance = Math.hypot(otherX - x, otherY - y);
      if (distance < nearest) [agent, nearest] = [other, distance];
    }
    const { x: xs, y: ys, halfWidth, halfHeight } = run.nodes;
    const node = xs.findIndex((_, i) => Math.abs(xs[i] - x) <= (halfWidth?.[i] ?? 0.5) && Math.abs(ys[i] - y) <= (halfHeight?.[i] ?? 0.5));
    return { agent, node };
  }

  hint(event) {
    const { run } = this;
    const { agent, node } = this.pointedAt(event);
    const lines = agent === NONE ? [] : [agentName(agent)];
    if (node !== NONE) {
      const waiting = pilesOf(run).byNode.get(node)?.count;
      const zone = run.nodes.zone[node];
      lines.push(`${run.nodeName(node)}, in ${run.floor.zones[zone]}${run.frozen.has(zone) ? " (frozen)" : ""}`);
      if (waiting) lines.push(`${counted(waiting, "job")} waiting`);
    }
    Object.assign(byId("tip"), { hidden: !lines.length, textContent: lines.join("\n") });
    Object.assign(byId("tip").style, { left: `${event.offsetX + 14}px`, top: `${event.offsetY + 14}px` });
    byId("fleet").style.cursor = agent === NONE ? "" : "pointer";
  }

  listen() {
    const { camera } = this;
    const on = (id, type, handler) => byId(id).addEventListener(type, handler, { passive: false });
    const keys = {
      " ": () => this.play(!this.isPlaying),
      ArrowLeft: () => this.seek(this.time - 1),
      ArrowRight: () => this.seek(this.time + 1),
      "+": () => this.move(() => camera.zoom(1.5)),
      "-": () => this.move(() => camera.zoom(1 / 1.5)),
      0: () => this.move(() => camera.fit(this.run.floor.bounds)),
      Escape: () => this.choose(NONE),
    };
    const buttons = { play: " ", back: "ArrowLeft", forward: "ArrowRight", "zoom-in": "+", "zoom-out": "-", fit: 0 };
    for (const [id, key] of Object.entries(buttons)) on(id, "click", keys[key]);
    addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.target.matches("#agent, select, [type=checkbox]")) return;
      event.preventDefault();
      keys[event.key]();
    });
    on("scrub", "input", ({ target }) => this.seek(Number(target.value)));
    on("agent", "input", ({ target }) => this.choose(target.valueAsNumber));
    for (const name of ["lanes", "jobs", "names"]) on(`show-${name}`, "change", () => this.refresh("lanes"));
    // The panel is rebuilt at every step, so a button may be gone before a click could end.
    const follow = ({ target: { dataset } }) => {
      if (dataset.step) this.seek(Number(dataset.step));
      if (dataset.agent) this.choose(Number(dataset.agent));
    };
    on("inspector", "pointerdown", follow);
    on("inspector", "keydown", (event) => event.key === "Enter" && follow(event));
    on("fleet", "wheel", (event) => {
      event.preventDefault();
      this.move(() => camera.zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(0.25, Math.abs(event.deltaY) / 40)), event.offsetX, event.offsetY));
    });
    let drag;
    on("fleet", "pointerdown", (event) => {
      drag = { x: event.clientX, y: event.clientY, agent: this.pointedAt(event).agent };
      event.target.setPointerCapture(event.pointerId);
    });
    on("fleet", "pointermove", (event) => {
      if (!drag) return this.hint(event);
      const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
      if (!drag.hasMoved && Math.hypot(right, down) < 4) return;
      drag = { x: event.clientX, y: event.clientY, hasMoved: true };
      this.move(() => camera.pan(right, down));
    });
    on("fleet", "pointerup", () => {
      if (drag && !drag.hasMoved) this.choose(drag.agent);
      drag = undefined;
    });
    on("fleet", "pointerleave", () => (byId("tip").hidden = true));
    addEventListener("hashchange", () => this.followLink());
    const observer = new ResizeObserver(() => this.resize());
    for (const id of ["stage", "history"]) observer.observe(byId(id));
  }
}

// Behind the scrubber: completions and holds over the run, and when faults were on.
function drawHistory(canvas, run) {
  const pen = canvas.getContext("2d");
  const steps = Math.max(1, run.times - 1);
  const bins = Math.max(1, Math.ceil(steps / Math.ceil((steps * 6 * devicePixelRatio) / (canvas.width || 1))));
  const binOf = (step) => Math.max(0, Math.min(bins - 1, Math.floor(((step - run.first) * bins) / steps)));
  const [done, holds, widths] = [0, 0, 0].map(() => new Float64Array(bins));
  const across = (step) => ((step - run.first) / steps) * canvas.width;
  const windows = new Map();
  run.events.kind.forEach((kind, i) => {
    const [event, step, value] = [run.codes.EVENTS[kind], run.events.step[i], run.events.value[i]];
    if (event === "job_done" && step > run.first) done[binOf(step - 1)]++;
    if (event === "fault_began") windows.set(value, [step, run.last]);
    if (event === "fault_ended") windows.get(value)[1] = step;
  });
  for (let step = run.first; step < run.last; step++) {
    widths[binOf(step)]++;
    for (let agent = 0; agent < run.team; agent++) holds[binOf(step)] += run.isHeld(agent, step);
  }
  pen.fillStyle = `${run.palette.trouble}1a`;
  for (const [start, end] of windows.values()) pen.fillRect(across(start), 0, across(end) - across(start), canvas.height);
  const heights = (counts, least = 0) => {
    const rates = counts.map((count, bin) => count / (widths[bin] || 1));
    const most = Math.max(least, ...rates) || 1;
    return rates.map((rate) => (0.86 * canvas.height * rate) / most);
  };
  const width = canvas.width / bins;
  pen.fillStyle = `${run.palette.lane}90`;
  heights(done).forEach((height, bin) => pen.fillRect(bin * width + 0.5, canvas.height, width - 1.5, -height));
  pen.beginPath();
  heights(holds, run.team / 10).forEach((height, bin) => pen.lineTo((bin + 0.5) * width, canvas.height - height));
  if (holds.some(Boolean)) stroke(pen, run.palette.trouble, 1.3 * devicePixelRatio);
}

const ready = Run.load(JSON.parse(byId("data").textContent)).then((run) => new Player(run));
