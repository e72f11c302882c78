"use strict";
// Keys, buttons, the mouse and fingers.
const PAN_PIXELS = 80; // for a key
const LEAST_DRAG = 6;

const on = (id, type, handler) => byId(id).addEventListener(type, handler, { passive: false });

function listen(player) {
  listenToKeys(player);
  listenToPanel(player);
  listenToPointers(player);
  const observer = new ResizeObserver(() => player.resize());
  for (const id of ["stage", "history"]) observer.observe(byId(id));
}

function listenToKeys(player) {
  const keys = {
    " ": () => player.play(!player.isPlaying),
    ArrowLeft: () => player.seek(player.time - 1),
    ArrowRight: () => player.seek(player.time + 1),
    "+": () => player.move(() => player.camera.zoom(1.5)),
    "-": () => player.move(() => player.camera.zoom(1 / 1.5)),
    0: () => player.fit(),
    Escape: () => player.leap(() => player.choose(NONE)),
  };
  const pans = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const buttons = { play: " ", back: "ArrowLeft", forward: "ArrowRight", "zoom-in": "+", "zoom-out": "-", fit: 0 };
  for (const [id, key] of Object.entries(buttons)) on(id, "click", keys[key]);
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTheControlsOwn = target.matches?.(key === " " ? "button, select, [type=checkbox]" : "#agent, select");
    const pan = event.shiftKey && pans[key];
    if (!(pan || keys[key]) || event.ctrlKey || event.metaKey || event.altKey || isTheControlsOwn) return;
    event.preventDefault();
    if (pan) player.pan(...pan.map((sign) => sign * PAN_PIXELS));
    else keys[key]();
  });
}

function listenToPanel(player) {
  on("scrub", "input", ({ target }) => player.seek(Number(target.value)));
  on("agent", "input", ({ target }) => player.leap(() => player.choose(target.valueAsNumber)));
  on("follow", "change", ({ target }) => player.follow(target.checked));
  for (const name of LAYERS) on(`show-${name}`, "change", () => player.refresh("lanes"));
  on("spells", "click", ({ target }) => {
    const step = target.dataset.kind && player.spellOf(target);
    if (step !== undefined) player.leap(() => player.seek(step));
  });
  on("inspector", "click", ({ target: { dataset } }) => {
    if (!dataset.agent) return;
    player.leap(() => {
      player.seek(Number(dataset.step ?? player.time));
      player.choose(Number(dataset.agent));
    });
  });
}

function listenToPointers(player) {
  const { camera } = player;
  const down = new Map(); // where each pointer that is down last was
  let press; // until it has moved, and while it is alone
  on("fleet", "wheel", (event) => {
    event.preventDefault();
    const factor = Math.exp(-Math.sign(event.deltaY) * Math.min(0.25, Math.abs(event.deltaY) / 40));
    player.move(() => camera.zoom(factor, event.offsetX, event.offsetY));
  });
  on("fleet", "pointerdown", (event) => {
    down.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    press = down.size === 1 ? player.pointedAt(event) : undefined;
    event.target.setPointerCapture(event.pointerId);
  });
  on("fleet", "pointermove", (event) => {
    const [from, to] = [down.get(event.pointerId), { x: event.offsetX, y: event.offsetY }];
    if (!from) return player.hint(event);
    if (press && Math.hypot(to.x - from.x, to.y - from.y) < LEAST_DRAG) return;
    press = undefined;
    byId("tip").hidden = true;
    const other = [...down.values()].find((point) => point !== from);
    down.set(event.pointerId, to);
    if (!other) return player.pan(to.x - from.x, to.y - from.y);
    const [before, after] = [from, to].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
    player.move(() => camera.zoom(after / before, other.x, other.y));
  });
  on("fleet", "pointerup", (event) => {
    down.delete(event.pointerId);
    if (!press) return;
    player.hint(event);
    player.leap(() => player.choose(press.agent));
    press = undefined;
  });
  on("fleet", "pointercancel", (event) => down.delete(event.pointerId));
  // A finger leaves as it is lifted, and what it named should stay.
  on("fleet", "pointerleave", ({ pointerType }) => pointerType === "touch" || (byId("tip").hidden = true));
}
