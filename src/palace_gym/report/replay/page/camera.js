"use strict";
// Which part of the floor is in sight.
const CLOSEST = 160; // pixels to a unit

class Camera {
  fit([left, top, right, bottom]) {
    this.scale = Math.min(64, Math.max(40, this.width - 36) / (right - left), Math.max(40, this.height - 56) / (bottom - top));
    this.widest = this.scale / 2;
    this.centreOn((left + right) / 2, (top + bottom) / 2 - 8 / this.scale);
    this.isFitted = true;
  }

  centreOn(x, y) {
    this.left = x - this.width / 2 / this.scale;
    this.top = y - this.height / 2 / this.scale;
  }

  get centre() {
    return [this.left + this.width / 2 / this.scale, this.top + this.height / 2 / this.scale];
  }

  lookAt(x, y, scale) {
    Object.assign(this, { scale: Math.min(CLOSEST, Math.max(this.widest, scale)), isFitted: false });
    this.centreOn(x, y);
  }

  // Pans just enough to keep a point in the middle third, and says whether it had to.
  keepNear(x, y) {
    const [middleX, middleY] = this.centre;
    const beyond = (offset, side) => Math.sign(offset) * Math.max(0, Math.abs(offset) * this.scale - side / 6);
    const [right, down] = [beyond(middleX - x, this.width), beyond(middleY - y, this.height)];
    const hasStrayed = Math.hypot(right, down) > 0.5;
    if (hasStrayed) this.pan(right, down);
    return hasStrayed;
  }

  pan(right, down) {
    Object.assign(this, { left: this.left - right / this.scale, top: this.top - down / this.scale, isFitted: false });
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(-x, -y);
    this.scale = Math.min(CLOSEST, Math.max(this.widest, this.scale * factor));
    this.pan(x, y);
  }

  // Whether a point, or the box around two, is in sight.
  shows(x, y, otherX = x, otherY = y, margin = 2) {
    const isAcross = Math.max(x, otherX) > this.left - margin && Math.min(x, otherX) < this.left + this.width / this.scale + margin;
    return isAcross && Math.max(y, otherY) > this.top - margin && Math.min(y, otherY) < this.top + this.height / this.scale + margin;
  }
}
