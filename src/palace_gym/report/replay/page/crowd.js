"use strict";
// Hundreds of small marks, painted straight into pixels: several times faster than drawing them as shapes.
class Crowd {
  constructor(backdrop) {
    const { width, height } = backdrop;
    this.backdrop = backdrop.getContext("2d").getImageData(0, 0, width, height).data;
    this.image = new ImageData(width, height);
  }

  begin(camera) {
    this.image.data.set(this.backdrop);
    Object.assign(this, { left: camera.left, top: camera.top, scale: camera.scale * devicePixelRatio });
  }

  // A disc, or a diamond. The place and the radius are in the floor's units.
  mark(x, y, radius, colour, isDiamond = false) {
    const { data, width, height } = this.image;
    const [red, green, blue, alpha] = Crowd.channels(colour);
    const across = (x - this.left) * this.scale - 0.5;
    const down = (y - this.top) * this.scale - 0.5;
    const reach = radius * this.scale + 0.5;
    for (let row = Math.max(0, Math.ceil(down - reach)); row < Math.min(height, down + reach); row++) {
      for (let column = Math.max(0, Math.ceil(across - reach)); column < Math.min(width, across + reach); column++) {
        const dx = column - across;
        const dy = row - down;
        const distance = isDiamond ? Math.abs(dx) + Math.abs(dy) : Math.sqrt(dx * dx + dy * dy);
        if (distance >= reach) continue;
        const cover = (Math.min(1, reach - distance) * alpha) / 255;
        const i = 4 * (row * width + column);
        data[i] += (red - data[i]) * cover;
        data[i + 1] += (green - data[i + 1]) * cover;
        data[i + 2] += (blue - data[i + 2]) * cover;
      }
    }
  }

  static known = new Map();

  static channels(hex) {
    if (!Crowd.known.has(hex)) Crowd.known.set(hex, `${hex}ff`.match(/\w\w/g).slice(0, 4).map((pair) => parseInt(pair, 16)));
    return Crowd.known.get(hex);
  }
}
