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

function named(agents) {
  const more = agents.length > 4 ? ` and ${agents.length - 4} more` : "";
  return agents.slice(0, 4).map(agentName).join(", ") + more;
}

function whyHeld(run, agent, reason, wanted) {
  const { step } = run;
  const here = run.at("nodes", agent, step);
  switch (reason) {
    case "INV-ROUTE-001": {
      const inside = agentsWhere(run, (other) => run.at("nodes", other, step + 1) === wanted);
      const capacity = run.nodes.capacity?.[wanted] ?? 1;
      if (inside.length < capacity) return "That place was full when the shield weighed this move.";
      return `That place has room for ${capacity}, and is taken by ${named(inside)}.`;
    }
    case "INV-ROUTE-SWAP": {
      const comes = (other) => run.at("proposed", other, step) === here || run.at("nodes", other, step + 1) === here;
      const oncoming = agentsWhere(run, (other) => run.at("nodes", other, step) === wanted && comes(other));
      return `${named(oncoming) || "Another agent"} wanted the same edge the other way.`;
    }
    case "INV-ROUTE-002": {
      const door = run.floor.doors?.find(([tail, head]) => tail === here && head === wanted);
      return `The door needs a valid token${door ? `: ${door[2].join(", ")}` : ""}.`;
    }
    case "INV-ROUTE-EDGE": {
      const edges = [...run.closed.keys()].flatMap((group) => run.edge_groups[group]);
      const isShut = edges.some(([tail, head]) => tail === here && head === wanted);
      return isShut ? "A fault has closed that way." : "No edge leads there from here.";
    }
    case "INV-RBAC": return "Its role may not do that, there and then.";
    case "INV-SCHED-DUP": return "Another agent had already done so.";
    case "STALLED": return "A fault kept it from acting.";
    case "UNAVAILABLE": return "The zone or the device took no work.";
    case "RECOVERED": return "It had been held for long, so the shield's own controller moved it.";
    default: return "";
  }
}

function stepSection(run, agent) {
  if (run.crashed.has(agent)) return [element("p", "held", "It has crashed, and stays where it is.")];
  if (run.step === run.last) return [aside("This is the last step shown.")];
  const [reason, wanted] = [run.reason(agent, run.step), run.at("proposed", agent, run.step)];
  const [here, next] = [run.step, run.step + 1].map((step) => run.at("nodes", agent, step));
  const action = wanted >= 0 ? `move to ${run.nodeName(wanted)}` : run.codes.ACTIONS[wanted];
  if (reason) {
    const title = element("b", "", run.isHeld(agent, run.step) ? `Held: ${reason}` : reason);
    return [element("div", "held", title, line(`It proposed to ${action}. ${whyHeld(run, agent, reason, wanted)}`))];
  }
  if (run.planless.lastAt[agent] === run.step) {
    return [element("p", "held", "It waits for a plan: the planner's were lost or late, or rested on old news of its place.")];
  }
  return [line(here !== next ? `It moves to ${run.nodeName(next)}.` : action === "WAIT" ? "It waits." : `It does ${action}.`)];
}

function jobSection(run, agent) {
  const job = run.jobOf(agent);
  if (job === NONE) return [aside("None.")];
  const { at, to, released, deadline, kind } = run.jobs;
  const badge = element("span", "priority", run.priority(job));
  badge.style.background = run.palette[run.priority(job)];
  const stages = { job_taken: to[job] === NONE ? undefined : "carrying it", job_queued: "going to start it" };
  const places = [at[job], to[job]].filter((node) => node !== NONE).map((node) => run.nodeName(node));
  const left = deadline[job] - run.step;
  const due = left >= 0 ? `due in ${counted(left, "step")}` : `${counted(-left, "step")} overdue`;
  return [
    line(badge, element("b", "", run.jobName(job))),
    line(`${run.codes.KINDS[kind[job]]}: ${places.join(" → ")}`),
    aside(`Released at step ${released[job]}, ${due}; ${stages[run.open.get(job)] ?? "on its way there"}.`),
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

function routeSection(run, agent) {
  const { job, target, end, arrives } = routeOf(run, agent);
  if (job === NONE) return [];
  if (arrives && end === run.step) return [aside(`It is there, at ${run.nodeName(target)}.`)];
  const stops = [];
  for (let step = run.step; step <= end; step++) {
    if (run.at("nodes", agent, step) !== stops.at(-1)) stops.push(run.at("nodes", agent, step));
  }
  const names = stops.map((node) => run.nodeName(node));
  const shown = names.length > MOST_LISTED ? [...names.slice(0, MOST_LISTED - 2), "…", names.at(-1)] : names;
  const ending = arrives ? `It reaches ${run.nodeName(target)} at step ${end}.`
    : end === run.last ? "It has not arrived by the last step." : `It gives the job up at step ${end}.`;
  return [line(shown.join(" → ")), aside(ending)];
}

function holdsOf(run, agent) {
  const steps = [];
  for (let step = run.first; step < run.last; step++) if (run.isHeld(agent, step)) steps.push(step);
  return steps;
}

function holdsSection(run, agent) {
  if (run.holds?.agent !== agent) run.holds = { agent, steps: holdsOf(run, agent) };
  const { steps } = run.holds;
  if (!steps.length) return [aside("The shield never holds it.")];
  const [before, after] = [steps.findLast((step) => step < run.step), steps.find((step) => step > run.step)];
  return [
    line(`${counted(steps.length, "hold")} in the steps shown.`),
    ...(before === undefined ? [] : [jump(`‹ step ${before}`, { step: before })]),
    ...(after === undefined ? [] : [jump(`step ${after} ›`, { step: after })]),
  ];
}

// What is told of an agent, in order. A section with nothing to say is left out.
const SECTIONS = [
  ["This step", stepSection],
  ["Job", jobSection],
  ["Inquiry", inquirySection],
  ["Messages", messagesSection],
  ["Route", routeSection],
  ["Holds", holdsSection],
];

function planlessSection(run) {
  const now = agentsWhere(run, (agent) => run.planless.lastAt[agent] === run.step).slice(0, MOST_LISTED);
  return [
    aside(`The network has cost agents with work ${counted(run.planless.total, "step")} so far.`),
    ...now.map((agent) => jump(agentName(agent), { agent })),
  ];
}

function overview(run) {
  const held = agentsWhere(run, (agent) => run.isHeld(agent, run.step));
  run.mostHeld ??= agentsWhere(run, () => true)
    .map((agent) => [agent, holdsOf(run, agent)])
    .filter(([, steps]) => steps.length)
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, MOST_LISTED)
    .map(([agent, steps]) => ({ agent, step: steps[0], count: steps.length }));
  const most = run.mostHeld.map(({ agent, step, count }) => jump(`${agentName(agent)} · ${count}`, { agent, step }));
  const ending = `This run ${run.status === "running" ? "was cut short" : `is ${run.status}`}. ${run.error ?? ""}`;
  return [
    aside("Click an agent to see its job, its route and why it was held. Drag to pan, scroll to zoom; space plays, and the arrow keys step."),
    ...(run.status === "complete" ? [] : [element("p", "held", ending.replace("is failed", "failed"))]),
    element("h3", "", "Held in this step"),
    ...(held.length ? held.slice(0, MOST_LISTED).map((agent) => jump(agentName(agent), { agent })) : [aside("Nobody.")]),
    ...(most.length ? [element("h3", "", "Held most often"), ...most] : []),
    ...(run.planless.total ? [element("h3", "", "Waiting for a plan"), ...planlessSection(run)] : []),
  ];
}

function inspect(run, agent) {
  if (agent === NONE) return overview(run);
  const where = `${run.roles[run.agents.role[agent]]}, at ${run.nodeName(run.at("nodes", agent, run.step))}`;
  return [
    element("h2", "", agentName(agent)),
    aside(run.revoked.has(agent) ? `${where}; its tokens are revoked` : where),
    ...SECTIONS.flatMap(([title, section]) => {
      const parts = section(run, agent);
      return parts.length ? [element("h3", "", title), ...parts] : [];
    }),
  ];
}
