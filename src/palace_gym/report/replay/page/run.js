"use strict";
// The recorded run, and the state of its world at one step.
const NONE = -1;
const FAINTEST_LANE = 0.004;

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
    const run = Object.assign(new Run(), data.run, { floor: data.floor, codes: data.codes, palette: data.palette });
    for (const key of ["moves", "agents", "events", "jobs", "messages"]) run[key] = await unpack(data[key]);
    for (const key of ["nodes", "corridors"]) run[key] = await unpack(data.floor[key]);
    run.inquiries = data.inquiries;
    run.talk = data.talk;
    run.team = run.agents.role.length;
    run.times = run.last - run.first + 1;
    const { tail = [], head, isOneWay } = run.corridors;
    run.oneWays = new Set(Array.from(tail, (node, i) => (isOneWay[i] ? node * run.nodes.x.length + head[i] : NONE)));
    run.rewind();
    return run;
  }

  at(key, agent, step) {
    return this.moves[key][agent * this.times + Math.min(step, this.last) - this.first];
  }

  reason(agent, step) {
    return this.codes.REASONS[this.at("reasons", agent, step)];
  }

  isHeld(agent, step) {
    return this.reason(agent, step).startsWith("INV");
  }

  isShape(node, shape) {
    return this.codes.SHAPES[this.nodes.shape[node]] === shape;
  }

  nodeName(node) {
    return this.floor.grid ? `${this.nodes.x[node]},${this.nodes.y[node]}` : this.floor.ids[node];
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
    if (this.carried[agent] !== NONE) return this.carried[agent];
    const claim = this.at("claims", agent, this.step);
    if (claim !== NONE) return claim;
    // A job that is for this agent alone needs no claim.
    return this.owned[agent] !== NONE && this.open.has(this.owned[agent]) ? this.owned[agent] : NONE;
  }

  // Where a carried inquiry leads shows only in its next read, so after the last one it has no target.
  targetOf(job) {
    if (this.inquiries[job] && this.open.get(job) === "job_taken") {
      return this.inquiries[job].reads.find((read) => read.step > this.step)?.node ?? NONE;
    }
    const isAtOrigin = this.open.get(job) === "job_released" || this.jobs.to[job] === NONE;
    return isAtOrigin ? this.jobs.at[job] : this.jobs.to[job];
  }

  rewind() {
    const none = () => new Int32Array(this.team).fill(NONE);
    Object.assign(this, { step: NONE, seen: 0, done: 0, late: 0, carried: none(), owned: none() });
    this.open = new Map(); // each unfinished job's last event
    this.crashed = new Set();
    this.planless = { total: 0, lastAt: none() }; // waits because no plan had arrived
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
        return this.open.set(job, event);
      case "job_queued":
      case "job_started": return this.open.set(job, event);
      case "job_done":
        this.done++;
        this.late += step > this.jobs.deadline[job];
        return this.open.delete(job);
      case "agent_crashed": return this.crashed.add(agent);
      case "no_plan":
        this.planless.total++;
        return (this.planless.lastAt[agent] = step);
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
        const tail = this.at("nodes", agent, this.laidUntil);
        const head = this.at("nodes", agent, this.laidUntil + 1);
        const edge = tail * this.nodes.x.length + head;
        if (tail !== head) this.levels.set(edge, (this.levels.get(edge) ?? 0) + left);
      }
    }
    return this.levels;
  }

  // Where an agent stands at a time between steps.
  place(agent, time) {
    const step = Math.floor(time);
    const [x, y] = this.seat(agent, step);
    if (time === step) return [x, y];
    const [nextX, nextY] = this.seat(agent, step + 1);
    return [x + (time - step) * (nextX - x), y + (time - step) * (nextY - y)];
  }

  seat(agent, step) {
    const { x, y, columns, rows, seatSize } = this.nodes;
    const node = this.at("nodes", agent, step);
    if (!columns) return [x[node], y[node]];
    const seat = this.at("seats", agent, step);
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
