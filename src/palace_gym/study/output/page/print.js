"use strict";
// Paper cannot scroll, so a table's type shrinks until its widest words fit side by side. This counts their letters.
const LETTERS_BETWEEN_COLUMNS = 2.5;

drawers.push(() => {
  for (const table of document.querySelectorAll("table")) {
    if (!table.offsetParent) continue;
    const widest = [];
    for (const cell of table.querySelectorAll("tr:not(.wide) > :not(.control)")) {
      const letters = cell.textContent.split(/\s/).map((word) => word.length);
      widest[cell.cellIndex] = Math.max(widest[cell.cellIndex] ?? 0, ...letters);
    }
    table.style.setProperty("--letters", widest.reduce((sum, letters) => sum + letters + LETTERS_BETWEEN_COLUMNS, 0));
  }
});
