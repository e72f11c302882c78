"use strict";
// The table of runs: its search, its order and its length.
const ROWS_AT_FIRST = 12;
// A report that was kept in earlier/N/ still finds the study's records.
const HOME = /\/earlier\/\d+\/[^/]*$/.test(location.pathname) ? "../../" : "";
const headings = [...document.querySelectorAll("#runs-table th[data-column]")];
const collator = new Intl.Collator("en", { numeric: true });
const runs = JSON.parse(byId("data").textContent).map(
  ([condition, label, scenario, agents, fault, faultId, seed, status, error, replay, command, values, shown]) => {
    const names = [label, scenario, agents, fault, seed, status];
    const text = [...names, faultId, error].join(" ").toLowerCase();
    return { condition, label, agents, seed, status, error, replay, command, text, values: [...names, ...values], cells: [...names, ...shown] };
  },
);
runs.sort((a, b) => (a.status === "ok") - (b.status === "ok"));
let listed = { choice: null, runs: [], count: 0 };

// "seed 3" and "8 agents" mean just that. Another number must stand whole, so that 3 finds neither 13 nor 0.3.
function testsOf(search) {
  const terms = search.toLowerCase().matchAll(/seeds?[\s:=]*(\d+)|(\d+)\s*agents?|\S+/g);
  return [...terms].map(([word, seed, agents]) => {
    if (seed) return (run) => run.seed === Number(seed);
    if (agents) return (run) => run.agents === Number(agents);
    if (/^[\d.]+$/.test(word)) return (run) => run.text.split(/[^\w.]+/).includes(word);
    return (run) => word === "seed" || run.text.includes(word);
  });
}

// A run without a value comes last, either way.
function sorted(matching, column, direction) {
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return matching.sort(({ values: { [column]: a } }, { values: { [column]: b } }) =>
    a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b),
  );
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addWideRow(properties) {
  const row = add(byId("rows"), "tr", { className: "wide" });
  add(add(row, "td", { colSpan: headings.length + 1 }), "pre", properties);
  return row;
}

function addRun(run) {
  const row = add(byId("rows"), "tr");
  run.cells.forEach((textContent, column) => {
    const cell = add(row, "td", { className: headings[column].className });
    add(cell, "span", { textContent, className: headings[column].dataset.column === "status" ? `tag ${run.status}` : "" });
  });
  const last = add(row, "td", { className: "control" });
  if (run.replay) last.append(add(last, "a", { textContent: "watch", href: HOME + run.replay }), " ");
  if (run.error) addWideRow({ textContent: run.error, className: "error" });
  const how = addWideRow({ textContent: run.replay ? run.command : `${run.command} --out DIR\npalace view DIR` });
  const button = add(last, "button", { textContent: "command" });
  const open = (isOpen) => {
    how.hidden = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
  };
  button.addEventListener("click", () => open(how.hidden));
  open(false);
}

// Rows that are still wanted stay as they are, so that focus and open commands do.
function drawRuns(address) {
  const [search, method, condition, sort] = ["search", "method", "condition", "sort"].map((key) => address.get(key) ?? "");
  const count = Math.max(ROWS_AT_FIRST, Number(address.get("rows")) || 0);
  const column = headings.findIndex((heading) => heading.dataset.column === sort.replace(/^-/, ""));
  const direction = sort.startsWith("-") ? -1 : 1;
  const choice = JSON.stringify([search, method, condition, sort]);
  if (choice !== listed.choice || count < listed.count) {
    const tests = testsOf(search);
    if (method) tests.push((run) => run.label === method && run.condition === Number(condition));
    const matching = runs.filter((run) => tests.every((test) => test(run)));
    listed = { choice, runs: column < 0 ? matching : sorted(matching, column, direction), count: 0 };
    byId("rows").replaceChildren();
  }
  listed.runs.slice(listed.count, count).forEach(addRun);
  listed.count = count;
  headings.forEach((heading, number) => {
    heading.setAttribute("aria-sort", number !== column ? "none" : direction < 0 ? "descending" : "ascending");
  });
  if (byId("search").value !== search) byId("search").value = search;
  byId("matches").textContent = `${listed.runs.length.toLocaleString("en")} of ${runs.length.toLocaleString("en")} runs`;
  byId("all").hidden = !method;
  byId("more").hidden = count >= listed.runs.length;
}

const EVERY_METHOD = { method: null, condition: null, rows: null };

// One search is one step of Back, however many keys it takes.
byId("search").addEventListener("input", ({ target: { value } }) => {
  go({ ...EVERY_METHOD, search: value || null }, view().has("search") && value ? "replaceState" : "pushState");
});

byId("all").addEventListener("click", () => {
  byId("search").focus();
  go(EVERY_METHOD);
});

byId("more").addEventListener("click", () => {
  const before = listed.count;
  go({ rows: before * 4 }, "replaceState");
  if (byId("more").hidden) byId("rows").querySelectorAll("button")[before].focus();
});

for (const heading of headings) {
  const { column } = heading.dataset;
  heading.firstElementChild.addEventListener("click", () => go({ sort: view().get("sort") === column ? `-${column}` : column }));
}

for (const link of document.querySelectorAll("a[data-condition]")) {
  const changes = { method: link.dataset.method, condition: link.dataset.condition, search: null, rows: null };
  link.href = `#${new URLSearchParams({ method: changes.method, condition: changes.condition })}`;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    go(changes);
    byId("runs").focus();
    byId("runs").scrollIntoView();
  });
}
drawers.push(drawRuns);
