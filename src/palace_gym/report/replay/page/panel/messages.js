"use strict";
// What an agent sent, heard and missed in this step.
const ARRIVING = ["delivered", "late", "forged", "replayed"];

function endpointName(run, endpoint) {
  if (endpoint < run.team) return agentName(endpoint);
  return ["the hub", "the board"][endpoint - run.team] ?? `controller_${endpoint - run.team - 2}`;
}

function firstMessageOf(steps, step) {
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (steps[middle] < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

function messagesSection(run, agent) {
  const { topics, fates, until, said } = run.talk;
  const reason = said[`${run.step} ${agent}`];
  const parts = reason ? [line("It waits, and says: ", element("i", "", reason))] : [];
  if (until !== null && run.step >= until) return [...parts, aside(`There are too many to show from step ${until} on.`)];
  const { step, topic, sender, recipient, fate } = run.messages;
  const groups = new Map();
  const add = (what, i, other) => {
    const key = JSON.stringify([what, fate[i]]);
    if (!groups.has(key)) groups.set(key, { what, fate: fates[fate[i]], others: new Set() });
    groups.get(key).others.add(endpointName(run, other));
  };
  for (let i = firstMessageOf(step, run.step); step[i] === run.step; i++) {
    const name = topics[topic[i]];
    const isMadeUp = ["forged", "replayed"].includes(fates[fate[i]]);
    if (sender[i] === agent && !isMadeUp) add(`Sent ${name} to`, i, recipient[i]);
    if (recipient[i] === agent) add(`${ARRIVING.includes(fates[fate[i]]) ? "Heard" : "Missed"} ${name} from`, i, sender[i]);
  }
  for (const group of groups.values()) {
    const others = [...group.others];
    const text = `${group.what} ${others.slice(0, 4).join(", ")}${others.length > 4 ? ` and ${others.length - 4} more` : ""}`;
    parts.push(group.fate === "delivered" ? aside(`${text}.`) : line(`${text}: `, element("b", "", group.fate)));
  }
  return parts;
}
