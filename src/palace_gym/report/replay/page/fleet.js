"use strict";
// The layer that is drawn for every frame: faults, jobs, items and agents.
const ROUTE_STEPS = 200;
const DELIVERY_STEPS = 4; // for which a completed job shows

const radiusIn = (run, camera) => Math.max(0.35, (run.team > 50 ? 1.7 : 5) / camera.scale);
const isCrowded = (run, camera) => run.team > 200 && camera.scale < 18;

function drawFleet(canvas, backdrop, run, camera, time, chosen, { jobs }) {
  const radius = radiusIn(run, camera);
  const crowd = isCrowded(run, camera) && (backdrop.crowd ??= new Crowd(backdrop));
  const pen = clearedPen(canvas, camera, crowd ? null : backdrop);
  if (crowd) paintCrowd(pen, crowd, run, camera, time, jobs);
  drawFaults(pen, run, camera);
  if (jobs && !crowd) drawJobs(pen, run, camera);
  if (jobs && !crowd) drawDeliveries(pen, run, camera, time);
  if (jobs && !crowd && run.beliefs) drawItems(pen, run, camera, chosen);
  if (chosen !== NONE) drawRoute(pen, run, camera, chosen, time);
  for (const agent of crowd ? run.crashed : run.agents.role.keys()) {
    const [x, y] = run.place(agent, time);
    const size = radius * (run.nodes.seatSize?.[run.at("nodes", agent, run.step)] ?? 1);
    if (camera.shows(x, y)) drawAgent(pen, run, camera, agent, time, { x, y, radius: size });
  }
  if (chosen === NONE) return;
  const [x, y] = run.place(chosen, time);
  pen.beginPath();
  pen.arc(x, y, radius + 5 / camera.scale, 0, 2 * Math.PI);
  stroke(pen, "#fff", 2 / camera.scale);
}

function colourOf(run, agent) {
  const job = run.jobOf(agent);
  const isBound = job !== NONE && (run.isCarrying(agent) || run.owned[agent] === job);
  const colour = isBound ? run.palette[run.priority(job)] : job === NONE ? run.palette.idle : run.palette.fetching;
  const isStalled = run.reason(agent, run.step) === "STALLED" || run.cause(agent, run.step) === "STALLED";
  return isStalled ? `${colour}50` : colour;
}

function rimOf(run, agent) {
  if (run.isInTrouble(agent, run.step)) return run.palette.trouble;
  return run.isWaiting(agent, run.step) ? run.palette.waiting : undefined;
}

function paintCrowd(pen, crowd, run, camera, time, jobs) {
  if (run.looks?.step !== run.step) {
    const agents = agentsWhere(run, (agent) => !run.crashed.has(agent));
    run.looks = { step: run.step, of: agents.map((agent) => [agent, colourOf(run, agent), rimOf(run, agent)]) };
  }
  const radius = radiusIn(run, camera);
  crowd.begin(camera);
  for (const { x, y, size, colour } of jobs ? pilesOf(run).byNode.values() : []) {
    crowd.mark(x, y, Math.max(size, 1.2 / camera.scale), colour, true);
  }
  for (const [agent, colour, rim] of run.looks.of) {
    const [x, y] = run.place(agent, time);
    if (rim) crowd.mark(x, y, 1.25 * radius, rim);
    crowd.mark(x, y, rim ? 0.7 * radius : radius, colour);
  }
  pen.putImageData(crowd.image, 0, 0);
}

function drawFaults(pen, run, camera) {
  const { palette } = run;
  const zones = [...run.frozen.keys()].join();
  if (run.frost?.zones !== zones) {
    const isFrozen = (node) => run.frozen.has(run.nodes.zone[node]);
    run.frost = { zones, nodes: zones && !run.floor.grid ? [...run.nodes.x.keys()].filter(isFrozen) : [] };
    if (zones && run.floor.grid) {
      run.frost.image = cellImage(run, "#00000000", (node) => (isFrozen(node) ? `${palette.frozen}38` : "#00000000"));
    }
  }
  if (run.frost.image) drawCells(pen, camera, run.frost.image);
  pen.fillStyle = `${palette.frozen}38`;
  for (const node of run.frost.nodes) pen.fillRect(...run.box(node, -0.08));
  for (const device of run.down.keys()) {
    pen.beginPath();
    pen.roundRect(...run.box(run.floor.devices[device]), 0.3);
    fill(pen, `${palette.trouble}38`);
    stroke(pen, palette.trouble, 2.4 / camera.scale);
  }
  pen.beginPath();
  for (const group of run.closed.keys()) {
    for (const [tail, head] of run.edge_groups[group]) barAcross(pen, run, tail, head);
  }
  stroke(pen, palette.trouble, Math.max(0.24, 2 / camera.scale));
}

// For each node, how many jobs wait there, and their mark.
function pilesOf(run) {
  if (run.piles?.step !== run.step) {
    const byNode = new Map();
    const running = [];
    for (const [job, event] of run.open) {
      if (event === "job_started") running.push(run.jobs.to[job]);
      if (event !== "job_released" && event !== "job_queued") continue;
      const node = run.targetOf(job);
      const pile = byNode.get(node) ?? byNode.set(node, { count: 0, top: job }).get(node);
      pile.count++;
      if (run.jobs.priority[job] > run.jobs.priority[pile.top]) pile.top = job;
    }
    for (const [node, pile] of byNode) {
      const [left, upper, width, height] = run.box(node);
      pile.isRoom = width > 1 || height > 1;
      [pile.x, pile.y] = pile.isRoom ? [left + width - 0.05, upper + 0.05] : [left + 0.5, upper + 0.5];
      pile.size = Math.min(0.34, 0.13 + 0.045 * Math.sqrt(pile.count));
      pile.colour = run.palette[run.priority(pile.top)];
    }
    run.piles = { step: run.step, byNode, running };
  }
  return run.piles;
}

function drawJobs(pen, run, camera) {
  const { byNode, running } = pilesOf(run);
  pen.fillStyle = `${run.palette.device}40`;
  for (const node of running) pen.fillRect(...run.box(node, -0.15));
  for (const { x, y, count, colour, isRoom, size: own } of byNode.values()) {
    if (!camera.shows(x, y)) continue;
    const size = Math.max(own, 0.7 * radiusIn(run, camera) - 0.1);
    pen.beginPath();
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) pen.lineTo(x + dx * size, y + dy * size);
    fill(pen, `${colour}d8`);
    if (count > 1 && isRoom && camera.scale > 22) {
      write(pen, camera, String(count), x + size + 2 / camera.scale, y, { colour, halo: run.palette.night, align: "left" });
    }
  }
}

// A ring that spreads from where a job was done.
function drawDeliveries(pen, run, camera, time) {
  const { kind, node } = run.events;
  for (let step = run.step - DELIVERY_STEPS; step < run.step; step++) {
    const age = (time - step - 1) / DELIVERY_STEPS;
    pen.beginPath();
    for (const i of run.eventsDuring.get(step) ?? []) {
      if (run.codes.EVENTS[kind[i]] !== "job_done" || node[i] === NONE) continue;
      const [x, y] = [run.nodes.x[node[i]], run.nodes.y[node[i]]];
      const radius = radiusIn(run, camera) * (1.7 + 1.5 * age);
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    }
    pen.globalAlpha = 1 - age;
    stroke(pen, run.palette.lane, 2 / camera.scale);
  }
  pen.globalAlpha = 1;
}

// A small square for each item, in a row under its node. Those that the chosen agent seeks are ringed.
function drawItems(pen, run, camera, chosen) {
  const { beliefs, palette } = run;
  const job = chosen === NONE || !run.isCarrying(chosen) ? NONE : run.carried[chosen];
  const sought = leadOf(run, job) === undefined ? undefined : beliefs.matches[beliefs.words.get(job)];
  const size = Math.max(0.22, 3 / camera.scale);
  const counts = new Map();
  beliefs.kinds.forEach((kind, item) => {
    const node = beliefs.nodeOf(item);
    if (node === NONE || !camera.shows(run.nodes.x[node], run.nodes.y[node])) return;
    const before = counts.get(node) ?? 0;
    counts.set(node, before + 1);
    const [left, top, , height] = run.box(node);
    const [x, y] = [left + 0.08 + (before % 3) * 1.3 * size, top + height - 0.08 - size - Math.floor(before / 3) * 1.3 * size];
    pen.fillStyle = palette.item;
    pen.fillRect(x, y, size, size);
    if (kind !== sought) return;
    circle(pen, x + size / 2, y + size / 2, size + 5 / camera.scale);
    stroke(pen, palette.item, 2 / camera.scale);
  });
}

// The steps from now until an agent reaches its job's target, or leaves the job.
function routeOf(run, agent) {
  const job = run.jobOf(agent);
  if (job === NONE) return { job, end: run.step };
  const target = run.targetOf(job, run.isCarrying(agent));
  if (target === NONE) return { job: NONE, end: run.step };
  const keepsIt = (step) => run.carried[agent] === job || run.owned[agent] === job || run.at("claims", agent, step) === job;
  const turn = turnOf(run, job);
  let end = run.step;
  while (end < Math.min(run.last, turn) && run.at("nodes", agent, end) !== target && keepsIt(end)) end++;
  return { job, target, end, arrives: run.at("nodes", agent, end) === target, turns: end === turn };
}

function drawRoute(pen, run, camera, agent, time) {
  const { job, target, end } = routeOf(run, agent);
  if (job === NONE) return;
  const colour = run.palette[run.priority(job)];
  pen.beginPath();
  pen.moveTo(...run.place(agent, time));
  for (let step = run.step + 1; step <= Math.min(end, run.step + ROUTE_STEPS); step++) {
    const node = run.at("nodes", agent, step);
    pen.lineTo(run.nodes.x[node], run.nodes.y[node]);
  }
  stroke(pen, `${colour}40`, 8 / camera.scale);
  stroke(pen, colour, 2.2 / camera.scale);
  pen.beginPath();
  pen.roundRect(...run.box(target, 3 / camera.scale), 0.3);
  stroke(pen, colour, 2.2 / camera.scale);
}
