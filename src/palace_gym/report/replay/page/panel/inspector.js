"use strict";
// The side panel. Names from the run only ever go in as text.
const MOST_LISTED = 8;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
const line = (...children) => element("p", "", ...children);
const aside = (...children) => element("p", "faint", ...children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const agentName = (agent) => `agent_${agent}`;

// A button that the player acts on: it goes to a step, an agent, or both.
function jump(text, where) {
  const button = element("button", "", text);
  Object.assign(button.dataset, where);
  return button;
}

function agentsWhere(run, test) {
  return [...run.agents.role.keys()].filter(test);
}

function jobSection(run, agent) {
  const job = run.jobOf(agent);
  if (job === NONE) return [aside("None.")];
  const { released, deadline, kind } = run.jobs;
  const badge = element("span", "priority", run.priority(job));
  badge.style.background = run.palette[run.priority(job)];
  const isClaimed = run.at("claims", agent, run.step) === job;
  const stage = run.isCarrying(agent) ? "It carries" : isClaimed ? "It claims" : "It has yet to take";
  const left = deadline[job] - run.step;
  const due = left >= 0 ? `due in ${counted(left, "step")}` : `${counted(-left, "step")} overdue`;
  return [
    line(`${stage} `, element("b", "job", run.jobName(job))),
    line(badge, ` ${run.codes.KINDS[kind[job]]}: ${run.stopsOf(job).slice(run.beliefs?.words.has(job) ? 1 : 0).map((node) => run.nodeName(node)).join(" → ")}`),
    aside(`Released at step ${released[job]}, ${due}.`),
  ];
}

function inquirySection(run, agent) {
  const inquiry = run.inquiries[run.carried[agent]];
  if (!inquiry) return [];
  const past = inquiry.reads.filter((read) => read.step <= run.step);
  const next = inquiry.reads[past.length];
  const told = (read) => `${read.text} (${run.nodeName(read.node)}, step ${read.step}: ${read.outcome})`;
  return [
    line(element("b", "", inquiry.question)),
    ...(next ? [line(`Next: ${told(next)}`)] : []),
    ...(past.length ? [aside(`${counted(past.length, "drawer")} read in vain, the latest first:`)] : []),
    ...past.slice(-MOST_LISTED).reverse().map((read) => aside(told(read))),
  ];
}

// Waypoints are left out. A long route keeps its ends, its lifts, and where it passes to another wing or level.
function namesAlong(run, nodes) {
  const isEnd = (i, list) => i === 0 || i === list.length - 1;
  const places = nodes.filter((node, i) => run.floor.grid || i === nodes.length - 1 || !run.isShape(node, "waypoint"));
  const crosses = (i) => i > 0 && i < places.length && run.nodes.wing?.[places[i - 1]] !== run.nodes.wing?.[places[i]];
  const liftTo = (i) => run.liftBetween(places[i - 1], places[i]);
  const names = [];
  places.forEach((node, i) => {
    if (liftTo(i)) names.push(run.liftName(liftTo(i)));
    const isKept = places.length <= MOST_LISTED || i < 2 || isEnd(i, places) || [i, i + 1].some((k) => crosses(k) || liftTo(k));
    if (isKept) names.push(run.nodeName(node));
    else if (names.at(-1) !== "…") names.push("…");
  });
  return names;
}

function routeSection(run, agent) {
  const { job, target, end, arrives, turns } = routeOf(run, agent);
  if (job === NONE) return [];
  if (arrives && end === run.step) return [aside(`It is there, at ${run.nodeName(target)}.`)];
  const nodes = [];
  for (let step = run.step; step <= end; step++) {
    if (run.at("nodes", agent, step) !== nodes.at(-1)) nodes.push(run.at("nodes", agent, step));
  }
  const ending = arrives ? `It reaches ${run.nodeName(target)} at step ${end}.`
    : turns ? `It makes for another place at step ${end}.`
    : end === run.last ? "It has not arrived by the last step." : `It gives the job up at step ${end}.`;
  return [line(namesAlong(run, nodes).join(" → ")), aside(ending)];
}

// For each agent, over the steps shown.
function totalsOf(run) {
  run.totals ??= agentsWhere(run, () => true).map((agent) => {
    const totals = { agent, holds: 0, waits: 0, step: undefined };
    for (let step = run.first; step < run.last; step++) {
      if (run.isInTrouble(agent, step)) totals.step ??= step;
      totals.holds += run.isInTrouble(agent, step);
      totals.waits += run.isWaiting(agent, step);
    }
    return totals;
  });
  return run.totals;
}

function totalsSection(run, agent) {
  const { holds, waits } = totalsOf(run)[agent];
  return [aside(`${counted(holds, "step")} with a hold or a violation, and ${counted(waits, "step")} of waiting.`)];
}

// What is told of an agent, in order. A section with nothing to say is left out.
const SECTIONS = [
  ["This step", stepSection],
  ["Job", jobSection],
  ["Inquiry", inquirySection],
  ["Request", requestSection],
  ["Beliefs", beliefSection],
  ["Messages", messagesSection],
  ["Route", routeSection],
  ["In all", totalsSection],
];

function listed(title, agents) {
  if (!agents.length) return [];
  const more = agents.length > MOST_LISTED ? [aside(`and ${agents.length - MOST_LISTED} more`)] : [];
  const buttons = agents.slice(0, MOST_LISTED).map((agent) => jump(agentName(agent), { agent }));
  return [element("section", "", element("h3", "", title), ...buttons, ...more)];
}

function overview(run) {
  const isViolating = (agent) => run.flag(agent, run.step) === "violation";
  run.mostHeld ??= totalsOf(run).filter(({ holds }) => holds).sort((a, b) => b.holds - a.holds).slice(0, MOST_LISTED);
  const most = run.mostHeld.map(({ agent, step, holds }) => jump(`${agentName(agent)} · ${holds}`, { agent, step }));
  const ending = { running: "was cut short", failed: "failed", interrupted: "was interrupted" }[run.status];
  return [
    element("h2", "", "The fleet"),
    aside("Choose an agent to see its job, its route and why it waits. Space plays, the arrow keys step, and with Shift they pan."),
    ...(ending ? [element("p", "cause held", `This run ${ending}. ${run.error}`)] : []),
    ...(most.length ? [element("section", "", element("h3", "", "Most holds and violations"), ...most)] : []),
    ...listed("False witnesses", [...(run.beliefs?.liars ?? [])].sort((a, b) => a - b)),
    ...listed("Violations in this step", agentsWhere(run, isViolating)),
    ...listed("Held in this step", agentsWhere(run, (agent) => run.isInTrouble(agent, run.step) && !isViolating(agent))),
    ...listed("Waiting in this step", agentsWhere(run, (agent) => run.isWaiting(agent, run.step))),
  ];
}

function inspect(run, agent) {
  if (agent === NONE) return overview(run);
  const node = run.at("nodes", agent, run.step);
  const wing = run.floor.wings?.[run.nodes.wing[node]];
  const facts = [`${run.roles[run.agents.role[agent]]}, ${run.whereIs(node)}${wing ? ` (${wing.name})` : ""}`];
  if (run.range) facts.push(`${counted(run.at("charges", agent, run.step), "move")} left in its battery`);
  if (run.revoked.has(agent)) facts.push("its tokens are revoked");
  return [
    element("h2", "", agentName(agent)),
    aside(facts.join("; ")),
    ...SECTIONS.flatMap(([title, section]) => {
      const parts = section(run, agent);
      return parts.length ? [element("section", "", element("h3", "", title), ...parts)] : [];
    }),
  ];
}

// Changes only what differs, so that a button that stays keeps the focus and a click under way.
function patch(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(child);
    else if (!old.cloneNode().isEqualNode(child.cloneNode())) old.replaceWith(child);
    else patch(old, [...child.childNodes]);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}
