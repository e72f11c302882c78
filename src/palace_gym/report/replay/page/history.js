"use strict";
// Behind the scrubber: completions, holds and waits over the run, and when faults were on.
// Along the top, the holds and waits of the chosen agent.
function drawHistory(canvas, run, chosen) {
  const pen = canvas.getContext("2d");
  pen.reset();
  const steps = Math.max(1, run.times - 1);
  const bins = Math.max(1, Math.ceil(steps / Math.ceil((steps * 6 * devicePixelRatio) / (canvas.width || 1))));
  const binOf = (step) => Math.max(0, Math.min(bins - 1, Math.floor(((step - run.first) * bins) / steps)));
  const [done, holds, waits, widths] = [0, 0, 0, 0].map(() => new Float64Array(bins));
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
    holds[binOf(step)] += countsOf(run).holds[step - run.first];
    waits[binOf(step)] += countsOf(run).waits[step - run.first];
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
  for (const [counts, colour] of [[waits, run.palette.waiting], [holds, run.palette.trouble]]) {
    pen.beginPath();
    heights(counts, run.team / 10).forEach((height, bin) => pen.lineTo((bin + 0.5) * width, canvas.height - height));
    if (counts.some(Boolean)) stroke(pen, colour, 1.3 * devicePixelRatio);
  }
  for (let step = run.first; chosen !== NONE && step < run.last; step++) {
    const isHeld = run.isInTrouble(chosen, step);
    if (!isHeld && !run.isWaiting(chosen, step)) continue;
    pen.fillStyle = isHeld ? run.palette.trouble : run.palette.waiting;
    pen.fillRect(across(step), 0, Math.max(devicePixelRatio, canvas.width / steps), 6 * devicePixelRatio);
  }
}

// For each step shown, how many agents are held and how many wait.
function countsOf(run) {
  if (!run.counts) {
    run.counts = { holds: new Int32Array(run.times), waits: new Int32Array(run.times) };
    for (let agent = 0; agent < run.team; agent++) {
      for (let step = run.first; step < run.last; step++) {
        run.counts.holds[step - run.first] += run.isInTrouble(agent, step);
        run.counts.waits[step - run.first] += run.isWaiting(agent, step);
      }
    }
  }
  return run.counts;
}

// The first step of the next spell of "holds" or "waits", in a direction of 1 or -1; of any agent, or of one.
function nextSpell(run, agent, kind, direction) {
  const markAt = (step) => {
    if (step < run.first) return 0;
    if (agent === NONE) return countsOf(run)[kind][step - run.first];
    if (kind === "waits") return run.isWaiting(agent, step) && run.cause(agent, step);
    return run.isInTrouble(agent, step) && (run.flag(agent, step) ?? run.reason(agent, step));
  };
  for (let step = run.step + direction; step >= run.first && step < run.last; step += direction) {
    if (markAt(step) && markAt(step) !== markAt(step - 1)) return step;
  }
  return undefined;
}
