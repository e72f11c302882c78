"use strict";
// The address follows the view, as in replay.html#step=120&agent=3&view=14.5,8,40&follow=1&hide=lanes
const MILLISECONDS_BETWEEN_ADDRESSES = 400; // browsers refuse changes that come much faster

class Address {
  constructor(player) {
    this.player = player;
    addEventListener("hashchange", () => this.read());
  }

  get text() {
    const { time, chosen, camera } = this.player;
    const hidden = LAYERS.filter((name) => !byId(`show-${name}`).checked);
    const parts = {
      step: String(Math.floor(time)),
      agent: chosen !== NONE && String(chosen),
      view: !camera.isFitted && [...camera.centre, camera.scale].map((number) => Number(number.toFixed(2))).join(),
      follow: byId("follow").checked && "1",
      hide: hidden.join(),
    };
    return `#${Object.entries(parts).filter(([, value]) => value).map((part) => part.join("=")).join("&")}`;
  }

  update(how = "replaceState") {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { text } = this;
    if (text !== this.written) history[how](null, "", text);
    this.written = text;
  }

  updateSoon() {
    this.timer ??= setTimeout(() => this.update(), MILLISECONDS_BETWEEN_ADDRESSES);
  }

  // What the address leaves out is as at the start.
  read() {
    const { player } = this;
    const link = new URLSearchParams(location.hash.slice(1));
    const view = link.get("view")?.split(",").map(Number) ?? [];
    player.seek(Number(link.get("step")));
    player.fit();
    player.choose(link.has("agent") ? Number(link.get("agent").replace("agent_", "")) : NONE);
    if (link.has("follow")) player.follow(true);
    if (view.length === 3 && view.every(Number.isFinite)) player.move(() => player.camera.lookAt(...view));
    for (const name of LAYERS) byId(`show-${name}`).checked = !link.get("hide")?.split(",").includes(name);
    this.written = location.hash;
  }
}
