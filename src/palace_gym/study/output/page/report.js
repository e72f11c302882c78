"use strict";
const ROWS_AT_A_TIME = 12;
// A report that was kept in earlier/N/ still finds the study's records.
const HOME = /\/earlier\/\d+\/[^/]*$/.test(location.pathname) ? "../../" : "";
const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("data").textContent).map(
  ([label, scenario, agents, fault, seed, status, result, replay, command]) =>
    ({ label, scenario, agents, fault, seed, status, result, replay, command }),
);
runs.sort((a, b) => (a.status === "ok") - (b.status === "ok"));

// A section shows the part that matches all its pressed buttons.
for (const button of document.querySelectorAll(".choice button")) {
  button.addEventListener("click", () => {
    for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
    const section = button.closest("section");
    const pressed = [...section.querySelectorAll('[aria-pressed="true"]')];
    for (const part of section.querySelectorAll("[data-agents], [data-fault]")) {
      part.hidden = pressed.some((one) => part.dataset[one.parentElement.dataset.key] !== one.dataset.value);
    }
  });
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addRun(run) {
  const row = add(byId("rows"), "tr");
  for (const key of ["label", "scenario", "agents", "fault", "seed"]) add(row, "td", { textContent: run[key] });
  add(add(row, "td"), "span", { textContent: run.status, className: `tag ${run.status}` });
  add(row, "td", { textContent: run.result });
  const last = add(row, "td");
  if (run.replay) last.append(add(last, "a", { textContent: "watch", href: HOME + run.replay }), " ");
  const how = add(byId("rows"), "tr", { hidden: true });
  const text = run.replay ? run.command : `${run.command} --out DIR\npalace view DIR`;
  add(add(how, "td", { colSpan: 8 }), "pre", { textContent: text });
  add(last, "button", { textContent: "command", onclick: () => (how.hidden = !how.hidden) });
}

function showRuns(matching, count = ROWS_AT_A_TIME) {
  byId("rows").replaceChildren();
  matching.slice(0, count).forEach(addRun);
  byId("matches").textContent = `${matching.length.toLocaleString("en")} of ${runs.length.toLocaleString("en")} runs`;
  byId("more").hidden = count >= matching.length;
  byId("more").onclick = () => showRuns(matching, count * 4);
}

byId("search").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  const textOf = (run) => [run.label, run.scenario, run.agents, run.fault, run.status].join(" ").toLowerCase();
  showRuns(runs.filter((run) => words.every((word) => textOf(run).includes(word))));
});

for (const link of document.querySelectorAll("[data-runs]")) {
  link.addEventListener("click", () => {
    const { scenarios, ...wanted } = JSON.parse(link.dataset.runs);
    const isWanted = (run) => Object.entries(wanted).every(([key, value]) => run[key] === value);
    byId("search").value = "";
    showRuns(runs.filter((run) => scenarios.includes(run.scenario) && isWanted(run)));
  });
}

showRuns(runs);
