"use strict";
// What is being watched, and the loop that draws whatever has changed.
const byId = (id) => document.getElementById(id);
const MILLISECONDS_BETWEEN_PANELS = 120; // while it plays
const FOLLOWING_SCALE = 22; // at least
const LAYERS = ["lanes", "jobs", "names"];

class Player {
  constructor(run) {
    Object.assign(this, { run, camera: new Camera(), time: run.first, chosen: NONE, isPlaying: false, panelsDue: 0 });
    // One opaque canvas is shown, which is the cheapest for a browser. The backdrop is floor and lanes.
    for (const layer of ["floor", "lanes", "backdrop"]) this[layer] = document.createElement("canvas");
    for (const canvas of [this.floor, this.lanes, this.backdrop]) canvas.getContext("2d", { willReadFrequently: true });
    byId("fleet").getContext("2d", { alpha: false });
    this.stale = new Set();
    this.address = new Address(this);
    this.resize();
    listen(this);
    this.address.read();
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
    const isFollowing = byId("follow").checked && this.chosen !== NONE;
    if (isFollowing && camera.keepNear(...run.place(this.chosen, this.time))) stale.add("floor");
    const layers = Object.fromEntries(LAYERS.map((name) => [name, byId(`show-${name}`).checked]));
    this.updateBackdrop(layers);
    drawFleet(byId("fleet"), this.backdrop, run, camera, this.time, this.chosen, layers);
    if (stale.has("panels") && (!this.isPlaying || now >= this.panelsDue)) {
      this.fillPanels();
      this.panelsDue = now + MILLISECONDS_BETWEEN_PANELS;
      stale.delete("panels");
    }
    if (!this.isPlaying) this.address.updateSoon();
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
    const [held, waiting] = ["holds", "waits"].map((kind) => countsOf(run)[kind][run.step - run.first]);
    const tally = { "jobs done": run.done, late: run.late, unfinished: run.open.size, held, waiting };
    byId("tally").replaceChildren(...Object.entries(tally).map(([name, count]) => element("div", "", element("dt", "", name), element("dd", "", count.toLocaleString("en")))));
    byId("faults").replaceChildren(...[...run.faultsOn.keys()].map((fault) => element("span", "", run.faults[fault].replace(/^INJ-|-001$/g, ""))));
    const panel = byId("inspector");
    const hadFocus = panel.contains(document.activeElement);
    patch(panel, inspect(run, this.chosen));
    if (hadFocus && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
    for (const button of byId("spells").children) button.ariaDisabled = String(this.spellOf(button) === undefined);
  }

  spellOf({ dataset }) {
    return nextSpell(this.run, this.chosen, dataset.kind, Number(dataset.direction));
  }

  // A leap that the browser's Back undoes.
  leap(change) {
    this.address.update();
    change();
    this.address.update("pushState");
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
    drawHistory(byId("history"), this.run, this.chosen);
    this.refresh("panels");
  }

  follow(isOn) {
    byId("follow").checked = isOn;
    if (!isOn) return this.refresh();
    if (this.chosen === NONE) this.choose(0);
    this.move(() => this.camera.lookAt(...this.run.place(this.chosen, this.time), Math.max(this.camera.scale, FOLLOWING_SCALE)));
  }

  // By hand, which ends any following.
  pan(right, down) {
    this.follow(false);
    this.move(() => this.camera.pan(right, down));
  }

  fit() {
    this.follow(false);
    this.move(() => this.camera.fit(this.run.floor.bounds));
  }

  move(change) {
    change();
    this.refresh("floor");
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
    drawHistory(byId("history"), this.run, this.chosen);
  }

  pointedAt({ offsetX, offsetY, pointerType }) {
    const { run, camera } = this;
    const [x, y] = [camera.left + offsetX / camera.scale, camera.top + offsetY / camera.scale];
    const reach = (pointerType === "touch" ? 16 : 9) / camera.scale;
    let [agent, nearest] = [NONE, Math.max(0.5, reach)];
    for (let other = 0; other < run.team; other++) {
      const [otherX, otherY] = run.place(other, this.time);
      const distance = Math.hypot(otherX - x, otherY - y);
      if (distance < nearest) [agent, nearest] = [other, distance];
    }
    const { x: xs, y: ys, halfWidth, halfHeight } = run.nodes;
    let [node, least] = [NONE, reach / 2];
    for (let i = 0; i < xs.length; i++) {
      const outside = Math.max(Math.abs(xs[i] - x) - (halfWidth?.[i] ?? 0.5), Math.abs(ys[i] - y) - (halfHeight?.[i] ?? 0.5));
      if (outside < least) [node, least] = [i, outside];
    }
    return { agent, node };
  }

  hint(event) {
    const { run } = this;
    const { agent, node } = this.pointedAt(event);
    const lines = agent === NONE ? [] : [agentName(agent)];
    if (node !== NONE) {
      const waiting = pilesOf(run).byNode.get(node)?.count;
      const zone = run.nodes.zone[node];
      const isNamed = !/^part \d+$/.test(run.floor.zones[zone]); // a floor without zones is cut into parts
      lines.push(run.whereIs(node).replace(/^at /, "") + (isNamed ? `, in ${run.floor.zones[zone]}` : ""));
      if (run.frozen.has(zone)) lines.push("Its zone is frozen.");
      if (waiting) lines.push(`${counted(waiting, "job")} waiting`);
    }
    const tip = Object.assign(byId("tip"), { hidden: !lines.length, textContent: lines.join("\n") });
    const beside = (at, size, room) => `${Math.max(0, at + 14 + size <= room ? at + 14 : at - 14 - size)}px`;
    tip.style.left = beside(event.offsetX, tip.offsetWidth, this.camera.width);
    tip.style.top = beside(event.offsetY, tip.offsetHeight, this.camera.height);
    byId("fleet").style.cursor = agent === NONE ? "" : "pointer";
  }
}

window.ready = Run.load(JSON.parse(byId("data").textContent)).then((run) => new Player(run));
