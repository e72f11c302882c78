"use strict";
// Where items truly are, and where agents believe them to be.
class Beliefs {
  static async load(data) {
    const beliefs = Object.assign(new Beliefs(), data, { step: Infinity });
    for (const [name, table] of Object.entries(data.tables)) beliefs.tables[name] = await unpack(table);
    const { requests, placements } = beliefs.tables;
    beliefs.words = new Map(Array.from(requests.job, (job, i) => [job, data.requests[requests.request[i]]]));
    beliefs.moves = data.items.map(() => []); // rows of `placements`
    placements.item.forEach((item, i) => beliefs.moves[item].push(i));
    return beliefs;
  }

  goTo(step) {
    if (step < this.step) {
      // Leads are rows, by job. Distrust is by holder, and closures by agent.
      Object.assign(this, { read: {}, leads: new Map(), distrust: new Map(), closures: new Map(), liars: new Set() });
    }
    const { leads, trust, liars } = this.tables;
    const setOf = (sets, key) => sets.get(key) ?? sets.set(key, new Set()).get(key);
    const mark = (set, member, isIn) => (isIn ? set.add(member) : set.delete(member));
    const readOn = (name, take) => {
      for (this.read[name] ??= 0; this.tables[name].step[this.read[name]] <= step; ) take(this.read[name]++);
    };
    readOn("leads", (i) => (leads.job[i] === NONE ? setOf(this.closures, leads.agent[i]).add(i) : this.leads.set(leads.job[i], i)));
    readOn("trust", (i) => mark(setOf(this.distrust, trust.holder[i]), trust.witness[i], !trust.is_trusted[i]));
    readOn("liars", (i) => mark(this.liars, liars.agent[i], liars.lies[i]));
    this.step = step;
  }

  nodeOf(item, step = this.step) {
    const { placements } = this.tables;
    return placements.node[this.moves[item].findLast((i) => placements.step[i] <= step)] ?? NONE;
  }
}

// The row of the lead that a carried fetch follows, until its item is picked up.
const leadOf = (run, job) => (run.found.has(job) ? undefined : run.beliefs?.leads.get(job));

// The step at which the agent of a fetch next gives up its lead for another place.
function turnOf(run, job) {
  const lead = leadOf(run, job);
  if (lead === undefined) return Infinity;
  const { job: jobs, node, step } = run.beliefs.tables.leads;
  let next = lead;
  while (next !== -1 && node[next] === node[lead]) next = jobs.indexOf(job, next + 1);
  return step[next] ?? Infinity;
}

function requestSection(run, agent) {
  const job = run.jobOf(agent);
  const words = run.beliefs?.words.get(job);
  if (words === undefined) return [];
  const kind = run.beliefs.matches[words];
  const item = run.found.has(job) ? [aside(`It has picked up ${run.beliefs.items[run.found.get(job)]}.`)] : [];
  return [line(element("b", "", words), kind === words ? "" : `, taken for ${kind}`), ...item];
}

function leadLines(run, agent, i) {
  const { beliefs } = run;
  const { node, basis, item, witness, seen, step, witnesses, truth, indeterminacy, falsity, verdict, job } = beliefs.tables.leads;
  const where = (each, when) => (beliefs.nodeOf(each, when) === NONE ? "carried or in use" : `at ${run.nodeName(beliefs.nodeOf(each, when))}`);
  if (basis[i] !== beliefs.codes.BELIEF) {
    const kind = beliefs.matches[beliefs.words.get(job[i])];
    const items = [...beliefs.kinds.keys()].filter((each) => beliefs.kinds[each] === kind).slice(0, MOST_LISTED);
    return [
      line(`It goes to ${run.nodeName(node[i])}, ${run.phrases.SEARCHES[basis[i]]}.`),
      ...items.map((each) => aside(`In truth, ${beliefs.items[each]} is ${where(each)}.`)),
    ];
  }
  const isStored = witness[i] === beliefs.codes.STORE;
  const age = run.step === seen[i] ? "just now" : `${counted(run.step - seen[i], "step")} ago`;
  const who = witness[i] === agent ? "it" : jump(agentName(witness[i]), { agent: witness[i], step: Math.max(run.first, seen[i]) });
  const word = isStored ? ["the store has it there."] : [who, ` saw it there ${age}.`];
  const [t, d, f] = [truth, indeterminacy, falsity].map((share) => (share[i] / 100).toFixed(2));
  const wasFalse = !isStored && beliefs.nodeOf(item[i], seen[i]) !== node[i];
  return [
    line(`It goes to ${run.nodeName(node[i])} for ${beliefs.items[item[i]]}, because `, ...word),
    aside(`In step ${step[i]}, ${witnesses[i]} ${witnesses[i] === 1 ? "witness" : "witnesses"} gave T ${t}, I ${d}, F ${f}: ${beliefs.verdicts[verdict[i]]}.`),
    line(`In truth it is ${beliefs.nodeOf(item[i]) === node[i] ? "there" : where(item[i])}.`),
    ...(wasFalse ? [element("p", "cause held", `The report was false: in step ${seen[i]} it was ${where(item[i], seen[i])}.`)] : []),
  ];
}

function beliefSection(run, agent) {
  const { beliefs } = run;
  if (!beliefs) return [];
  const { node, towards, witness, seen } = beliefs.tables.leads;
  const lead = run.isCarrying(agent) ? leadOf(run, run.carried[agent]) : undefined;
  const isClosed = (i) => [...run.closed.keys()].some((group) => run.edge_groups[group].some(([tail, head]) => tail === node[i] && head === towards[i]));
  const closures = [...(beliefs.closures.get(agent) ?? [])].filter(isClosed).slice(-MOST_LISTED);
  const distrusted = [...(beliefs.distrust.get(agent) ?? [])].sort((a, b) => a - b);
  const more = distrusted.length > MOST_LISTED ? ` and ${distrusted.length - MOST_LISTED} more` : "";
  return [
    ...(lead === undefined ? [] : leadLines(run, agent, lead)),
    ...closures.map((i) => aside(`It avoids the way from ${run.nodeName(node[i])} to ${run.nodeName(towards[i])}, which ${agentName(witness[i])} saw closed in step ${seen[i]}.`)),
    ...(distrusted.length ? [aside(`It ignores the word of ${distrusted.slice(0, MOST_LISTED).map(agentName).join(", ")}${more}.`)] : []),
    ...(beliefs.liars.has(agent) ? [element("p", "cause held", "It is a false witness.")] : []),
  ];
}
