"use strict";
// What an agent did in a step and why, as the record has it. The words are those of `palace explain`.

// The reason for which its decision was changed, and the cause. That it was busy, the cause tells better.
function codesOf(run, agent) {
  const codes = [run.at("reasons", agent, run.step), run.at("causes", agent, run.step)];
  return [...new Set(codes)].filter((code) => !["", "BUSY"].includes(run.codes.REASONS[code]));
}

function phraseOf(run, agent, code) {
  const blocker = run.at("blockers", agent, run.step);
  const words = { place: run.nodeName(run.bound(agent, run.step)), blocker: blocker === NONE ? "another" : agentName(blocker) };
  return run.phrases.CAUSES[code].replace(/\{(\w+)\}/g, (_, key) => words[key]);
}

// Whoever is in its way, and in theirs, to the root. Two who face each other are the root.
function blockersOf(run, agent) {
  const chain = [agent];
  for (let last = agent; ; ) {
    const blocker = run.at("blockers", last, run.step);
    if (blocker === NONE || chain.includes(blocker)) break;
    chain.push(blocker);
    if (run.reason(last, run.step) === "INV-ROUTE-SWAP" || run.crashed.has(blocker)) break;
    last = blocker;
  }
  return chain.slice(1);
}

function blockerLine(run, blocker) {
  const next = run.bound(blocker, run.step);
  const plain = next === run.at("nodes", blocker, run.step) ? `stays at ${run.nodeName(next)}` : `moves to ${run.nodeName(next)}`;
  const phrases = run.crashed.has(blocker) ? ["has crashed"] : codesOf(run, blocker).map((code) => phraseOf(run, blocker, code));
  return element("p", "blocker", jump(agentName(blocker), { agent: blocker }), ` ${phrases.join(", and ") || plain}.`);
}

function eventLine(run, i) {
  const { DEEDS, FAULT_EVENTS, REFUSALS, RETURNS } = run.phrases;
  const [kind, job, value] = [run.events.kind[i], run.events.job[i], run.events.value[i]];
  const told = (text, look = "") => element("p", `event ${look}`, text);
  switch (run.codes.EVENTS[kind]) {
    case "violation": return told(`It broke ${run.codes.REASONS[value]}.`, "cause held");
    case "claim_refused": return told(`It was refused its claim (${run.codes.REASONS[value]}). ${REFUSALS[value]}`, "cause held");
    case "job_returned": return told(`It gave back ${run.jobName(job)}${RETURNS[value]}.`);
    case "drawer_read": return told("It read a drawer.");
  }
  if (kind in DEEDS) return told(`It ${DEEDS[kind]} ${run.jobName(job)}.`);
  return told(kind in FAULT_EVENTS ? `It ${FAULT_EVENTS[kind]}.` : `${run.codes.EVENTS[kind].replaceAll("_", " ")}.`);
}

function causeBox(run, agent, codes) {
  const { step } = run;
  const wanted = run.at("proposed", agent, step);
  const action = wanted >= 0 ? `move to ${run.nodeName(wanted)}` : run.codes.ACTIONS[wanted];
  const [look, heading] = run.isHeld(agent, step) ? ["held", "Held: "] : run.isWaiting(agent, step) ? ["waits", "Waiting: "] : ["", ""];
  const blockers = blockersOf(run, agent);
  return element(
    "div",
    `cause ${look}`,
    element("b", "codes", heading + codes.map((code) => run.codes.REASONS[code]).join(", ")),
    ...(action === "WAIT" ? [] : [line(`It proposed to ${action}.`)]),
    ...codes.map((code) => line(`It ${phraseOf(run, agent, code)}.`)),
    ...(blockers.length ? [line("In its way:"), ...blockers.map((blocker) => blockerLine(run, blocker))] : []),
  );
}

function stepSection(run, agent) {
  const crash = run.crashed.has(agent) ? [element("p", "cause held", "It has crashed, and stays where it is.")] : [];
  if (run.step === run.last) return [...crash, aside("This is the last step shown.")];
  const codes = codesOf(run, agent);
  const next = run.bound(agent, run.step);
  const plain = line(next === run.at("nodes", agent, run.step) ? "It stands still." : `It moves to ${run.nodeName(next)}.`);
  const events = (run.eventsDuring.get(run.step) ?? []).filter((i) => run.events.agent[i] === agent);
  const decision = codes.length ? [causeBox(run, agent, codes)] : crash.length ? [] : [plain];
  return [...crash, ...decision, ...events.map((i) => eventLine(run, i))];
}
