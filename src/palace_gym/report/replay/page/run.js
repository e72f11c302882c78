"use strict";
// The recorded run, and the state of its world at one step.
const NONE = -1;
const FAINTEST_LANE = 0.004;
// Of the record's causes, all others are waits.
const ACTIVITIES = ["", "TURNING", "DRIVING", "RIDING", "DWELLING", "CHARGING", "WORKING", "ESCORTED"];

async function unpack(packed) {
  const arrays = {};
  for (const [name, [type, text]] of Object.entries(packed ?? {})) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    arrays[name] = new globalThis[type](await new Response(stream).arrayBuffer());
  }
  return arrays;
}

class Run {
  static async load(data) {
    const run = Object.assign(new Run(), data.run, { floor: data.floor, codes: data.codes, phrases: data.phrases, palette: data.palette });
    for (const key of ["moves", "agents", "events", "jobs", "stops", "messages"]) run[key] = await unpack(data[key]);
    for (const key of ["nodes", "corridors"]) run[key] = await unpack(data.floor[key]);
    run.inquiries = data.inquiries;
    run.beliefs = data.beliefs && (await Beliefs.load(data.beliefs));
    run.talk = data.talk;
    run.team = run.agents.role.length;
    run.times = run.last - run.first + 1;
    const { tail = [], head, isOneWay } = run.corridors;
    run.oneWays = new Set(Array.from(tail, (node, i) => (isOneWay[i] ? node * run.nodes.x.length + head[i] : NONE)));
    run.index();
    run.rewind();
    return run;
  }

  index() {
    const { REASONS, EVENTS } = this.codes;
    this.waitCodes = REASONS.map((name) => !ACTIVITIES.includes(name));
    this.vias = new Map();
    this.stops.job.forEach((job, i) => this.vias.set(job, [...(this.vias.get(job) ?? []), this.stops.node[i]]));
    this.eventsDuring = new Map(); // by step: rows of `events`
    this.flags = new Uint8Array(this.team * this.times); // as the arrays of `moves`: 1 + an event's kind
    this.events.during.forEach((step, i) => {
      const [agent, kind] = [this.events.agent[i], this.events.kind[i]];
      if (agent === NONE || step < this.first || step >= this.last) return;
      (this.eventsDuring.get(step) ?? this.eventsDuring.set(step, []).get(step)).push(i);
      const cell = agent * this.times + step - this.first;
      const outranks = EVENTS[kind] === "violation" || (EVENTS[kind] === "claim_refused" && !this.flags[cell]);
      if (outranks) this.flags[cell] = 1 + kind;
    });
  }

  at(key, agent, step) {
    return this.moves[key][agent * this.times + Math.min(step, this.last) - this.first];
  }

  reason(agent, step) {
    return this.codes.REASONS[this.at("reasons", agent, step)];
  }

  cause(agent, step) {
    return this.codes.REASONS[this.at("causes", agent, step)];
  }

  // "violation", "claim_refused" or undefined.
  flag(agent, step) {
    return this.codes.EVENTS[this.flags[agent * this.times + step - this.first] - 1];
  }

  isHeld(agent, step) {
    return this.codes.IS_HOLD[this.at("reasons", agent, step)];
  }

  // The shield held it, refused its claim, or would have but for `monitor`.
  isInTrouble(agent, step) {
    return this.isHeld(agent, step) || this.flags[agent * this.times + step - this.first] > 0;
  }

  isWaiting(agent, step) {
    return this.waitCodes[this.at("causes", agent, step)] && !this.isHeld(agent, step);
  }

  // Where it is bound as a step ends.
  bound(agent, step) {
    return this.moves.bound && step >= this.first ? this.at("bound", agent, step) : this.at("nodes", agent, step + 1);
  }

  stopsOf(job) {
    return [this.jobs.at[job], ...(this.vias.get(job) ?? []), this.jobs.to[job]].filter((node) => node !== NONE);
  }

  liftName({ id }) {
    return /lift/i.test(id) ? id : `lift ${id}`;
  }

  liftBetween(tail, head) {
    return this.floor.lifts.find(({ stops }) => tail !== head && stops.includes(tail) && stops.includes(head));
  }

  // A job that it claims in this step is not yet its own, even if it takes it on the spot.
  isCarrying(agent) {
    return this.carried[agent] !== NONE && this.at("claims", agent, this.step) === NONE;
  }

  isShape(node, shape) {
    return this.codes.SHAPES[this.nodes.shape[node]] === shape;
  }

  nodeName(node) {
    return this.floor.grid ? `${this.nodes.x[node]},${this.nodes.y[node]}` : this.floor.ids[node];
  }

  // A waypoint's name is none that the user wrote.
  whereIs(node) {
    const { source, target } = this.nodes;
    if (!source || source[node] === NONE) return `at ${this.nodeName(node)}`;
    return `between ${this.nodeName(source[node])} and ${this.nodeName(target[node])}`;
  }

  jobName(job) {
    const { stream, number, kind } = this.jobs;
    if (stream[job] === this.codes.LISTED) return this.listed_jobs[number[job]];
    return `${this.codes.KINDS[kind[job]]}-${stream[job]}-${number[job]}`;
  }

  priority(job) {
    return this.codes.PRIORITIES[this.jobs.priority[job]];
  }

  jobOf(agent) {
    if (this.isCarrying(agent)) return this.carried[agent];
    const claim = this.at("claims", agent, this.step);
    if (claim !== NONE) return claim;
    // A job that is for this agent alone needs no claim.
    return this.owned[agent] !== NONE && this.open.has(this.owned[agent]) ? this.owned[agent] : NONE;
  }

  // Where a carried inquiry leads shows only in its next read, so after the last one it has no target.
  targetOf(job, isCarried = false) {
    if (this.inquiries[job] && isCarried) {
      return this.inquiries[job].reads.find((read) => read.step > this.step)?.node ?? NONE;
    }
    if (isCarried && leadOf(this, job) !== undefined) return this.beliefs.tables.leads.node[leadOf(this, job)];
    const stage = this.open.get(job);
    if (!isCarried) return stage === "job_queued" || stage === "job_started" ? this.jobs.to[job] : this.jobs.at[job];
    const stops = this.stopsOf(job);
    return stops[Math.min(stops.length - 1, 1 + (this.stopsMade.get(job) ?? 0))];
  }

  rewind() {
    const none = () => new Int32Array(this.team).fill(NONE);
    Object.assign(this, { step: NONE, seen: 0, done: 0, late: 0, carried: none(), owned: none() });
    this.open = new Map(); // each unfinished job's last event
    this.crashed = new Set();
    this.stopsMade = new Map(); // by job, on the way
    this.found = new Map(); // the item that each fetch has picked up
    // How many faults bear on each, since two may overlap.
    for (const key of ["faultsOn", "closed", "frozen", "down", "revoked"]) this[key] = new Map();
  }

  goTo(step) {
    if (step < this.step) this.rewind();
    const { step: steps, kind, agent, job, value } = this.events;
    for (; this.seen < steps.length && steps[this.seen] <= step; this.seen++) {
      const i = this.seen;
      this.apply(this.codes.EVENTS[kind[i]], steps[i], agent[i], job[i], value[i]);
    }
    this.beliefs?.goTo(step);
    this.step = step;
  }

  apply(event, step, agent, job, value) {
    const count = (counts, change) => {
      const total = (counts.get(value) ?? 0) + change;
      if (total > 0) counts.set(value, total);
      else counts.delete(value);
    };
    if (["job_queued", "job_done", "job_returned"].includes(event) && this.carried[agent] === job) {
      this.carried[agent] = NONE;
    }
    switch (event) {
      case "job_released":
        if (agent !== NONE) this.owned[agent] = job;
        return this.open.set(job, event);
      case "job_returned": return this.open.set(job, "job_released");
      case "job_taken":
        this.carried[agent] = job;
        this.stopsMade.delete(job);
        this.found.delete(job);
        return this.open.set(job, event);
      case "job_queued":
      case "job_started": return this.open.set(job, event);
      case "job_done":
        this.done++;
        this.late += step > this.jobs.deadline[job];
        return this.open.delete(job);
      case "agent_crashed": return this.crashed.add(agent);
      case "job_stopped": return this.stopsMade.set(job, value);
      case "item_taken": return this.found.set(job, value);
      case "fault_began": return count(this.faultsOn, 1);
      case "fault_ended": return count(this.faultsOn, -1);
      case "edges_closed": return count(this.closed, 1);
      case "edges_opened": return count(this.closed, -1);
      case "zone_frozen": return count(this.frozen, 1);
      case "zone_thawed": return count(this.frozen, -1);
      case "device_down": return count(this.down, 1);
      case "device_up": return count(this.down, -1);
      case "tokens_revoked": return count(this.revoked, 1);
      case "tokens_restored": return count(this.revoked, -1);
    }
  }

  // The traversal pheromone of each edge, by tail × nodes + head: the moves, with the run's own fading.
  lanes() {
    const kept = 1 - this.lane_loss;
    const memory = Math.ceil(Math.log(FAINTEST_LANE / 10) / Math.log(kept)) + 1;
    if (!(this.laidUntil <= this.step && this.step - this.laidUntil < memory)) {
      this.levels = new Map();
      this.laidUntil = Math.max(this.first, this.step - memory);
    }
    const fade = kept ** (this.step - this.laidUntil);
    for (const [edge, level] of this.levels) {
      if (level * fade < FAINTEST_LANE / 100) this.levels.delete(edge);
      else this.levels.set(edge, level * fade);
    }
    for (; this.laidUntil < this.step; this.laidUntil++) {
      const left = this.lane_deposit * kept ** (this.step - this.laidUntil - 1);
      for (let agent = 0; agent < this.team; agent++) {
        const tail = this.bound(agent, this.laidUntil - 1);
        const head = this.bound(agent, this.laidUntil);
        const edge = tail * this.nodes.x.length + head;
        if (tail !== head) this.levels.set(edge, (this.levels.get(edge) ?? 0) + left);
      }
    }
    return this.levels;
  }

  // Where an agent is at a time between steps.
  place(agent, time) {
    const step = Math.floor(time);
    const node = this.at("nodes", agent, step);
    const [x, y] = this.seat(node, this.at("seats", agent, step));
    let share = time - step;
    if (this.moves.progress) {
      const { WHOLE_MOVE } = this.codes;
      const start = this.at("progress", agent, step);
      const end = this.at("nodes", agent, step + 1) === node ? this.at("progress", agent, step + 1) : WHOLE_MOVE;
      share = (start + share * (end - start)) / WHOLE_MOVE;
    }
    if (!share) return [x, y];
    const seat = this.moves.next_seats ? this.at("next_seats", agent, step) : this.at("seats", agent, step + 1);
    const [nextX, nextY] = this.seat(this.bound(agent, step), seat);
    return [x + share * (nextX - x), y + share * (nextY - y)];
  }

  // In radians, clockwise from the right; undefined where it has none.
  heading(agent, time) {
    if (!this.moves.headings) return undefined;
    const step = Math.floor(time);
    const [start, end] = [this.at("headings", agent, step), this.at("headings", agent, step + 1)];
    if (start === NONE) return undefined;
    const turn = end === NONE ? 0 : ((end - start + 540) % 360) - 180;
    return ((start + (time - step) * turn) * Math.PI) / 180;
  }

  seat(node, seat) {
    const { x, y, columns, rows, seatSize } = this.nodes;
    if (!columns) return [x[node], y[node]];
    const right = (seat % columns[node]) - (columns[node] - 1) / 2;
    const down = Math.floor(seat / columns[node]) - (rows[node] - 1) / 2;
    return [x[node] + right * seatSize[node], y[node] + down * seatSize[node]];
  }

  // Left, top, width and height.
  box(node, margin = 0) {
    const { x, y, halfWidth, halfHeight } = this.nodes;
    const [across, down] = [(halfWidth?.[node] ?? 0.5) + margin, (halfHeight?.[node] ?? 0.5) + margin];
    return [x[node] - across, y[node] - down, 2 * across, 2 * down];
  }

  // How much of the line from one centre to another lies within a room at its end.
  share(node, tail, head) {
    const { x, y, halfWidth, halfHeight } = this.nodes;
    if (this.floor.grid || this.isShape(node, "waypoint")) return 0;
    return Math.min(halfWidth[node] / Math.abs(x[head] - x[tail]), halfHeight[node] / Math.abs(y[head] - y[tail]), 1);
  }

  // The middle of the gap between two rooms, and the direction from one to the other.
  gap(tail, head) {
    const { x, y } = this.nodes;
    const length = Math.hypot(x[head] - x[tail], y[head] - y[tail]) || 1;
    const [dx, dy] = [(x[head] - x[tail]) / length, (y[head] - y[tail]) / length];
    const along = (length * (1 + this.share(tail, tail, head) - this.share(head, tail, head))) / 2;
    return [x[tail] + dx * along, y[tail] + dy * along, dx, dy];
  }
}
