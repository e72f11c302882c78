"use strict";
// The address holds the view, as in report.html#agents=8&fault=HUB-CRASH&search=seed+3&sort=-seed
// A control only changes the address, and the page is drawn from it, so Back and links need nothing more.
const byId = (id) => document.getElementById(id);
const view = () => new URLSearchParams(location.hash.slice(1));
const drawers = [];

function draw() {
  for (const drawer of drawers) drawer(view());
}

// A key whose value is null is dropped.
function go(changes, how = "pushState") {
  const next = view();
  for (const [key, value] of Object.entries(changes)) value === null ? next.delete(key) : next.set(key, value);
  if (String(next) !== String(view())) history[how](null, "", `#${next}`);
  draw();
}

// A scenario shows the parts that match its pressed buttons.
function drawChoices(address) {
  for (const choice of document.querySelectorAll(".choice")) {
    const { key, link, first } = choice.dataset;
    const buttons = [...choice.children];
    const chosen = buttons.find((button) => button.value === address.get(link))?.value ?? first;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === chosen);
    for (const part of choice.closest("article").querySelectorAll(`[data-${key}]`)) {
      part.classList.toggle(`other-${key}`, part.dataset[key] !== chosen);
    }
  }
}

for (const button of document.querySelectorAll(".choice button")) {
  const { link, first } = button.parentElement.dataset;
  button.addEventListener("click", () => go({ [link]: button.value === first ? null : button.value }));
}
drawers.push(drawChoices);
addEventListener("popstate", draw);
addEventListener("DOMContentLoaded", draw);
