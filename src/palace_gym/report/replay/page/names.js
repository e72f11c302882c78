"use strict";
// The names of wings, levels and places. None covers another or a room, and the most telling choose first.
const MOST_NAMES = 80; // that are tried for one view
const MOST_AVOIDED = 2500; // rooms, or points of corridors
const LEAST_SCALES = [2, 14, 14]; // at which each rank of places is named
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, 1], [1, -1], [-1, -1]];
const GAPS = [2, 14, 28]; // pixels

const overlaps = (a, b) => Math.abs(a.x - b.x) < a.across + b.across && Math.abs(a.y - b.y) < a.down + b.down;
const shortened = (text) => (text.length > 32 ? `${text.slice(0, 31)}…` : text);

// A label's or a room's box is its centre and half sizes, in the floor's units.
function labelOf(pen, camera, name, style) {
  const text = shortened(name);
  pen.font = `${style.weight} ${style.size}px ${FONT}`;
  return { text, style, across: (pen.measureText(text).width / 2 + 2) / camera.scale, down: (style.size / 2 + 1) / camera.scale };
}

// At the top left of as much of the wing as is in sight.
function wingLabels(pen, run, camera) {
  const labels = [];
  run.floor.wings.forEach(({ name, outline }, wing) => {
    const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
    const [top, right, bottom] = [Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    const left = Math.min(...xs.filter((_, i) => ys[i] < top + 1e-3));
    const label = labelOf(pen, camera, name, { colour: run.palette.wings[wing % run.palette.wings.length], size: 13, weight: 700 });
    label.x = Math.max(left, camera.left + 6 / camera.scale) + label.across;
    label.y = Math.max(top - label.down, camera.top + 2 * label.down);
    const fits = 2 * label.across < 1.5 * (right - Math.min(...xs)) && label.x - label.across < right && label.y < bottom;
    if (fits && camera.shows(label.x, label.y) && !labels.some((other) => overlaps(label, other))) labels.push(label);
  });
  return labels;
}

// Points along the corridors in sight, which a label had better not cover.
function lanePoints(run, camera) {
  const { x, y } = run.nodes;
  const points = [];
  run.corridors.tail.forEach((tail, i) => {
    const head = run.corridors.head[i];
    if (points.length > MOST_AVOIDED || !camera.shows(x[tail], y[tail], x[head], y[head], 0)) return;
    for (const share of [0, 0.25, 0.5, 0.75]) {
      points.push({ x: x[tail] + share * (x[head] - x[tail]), y: y[tail] + share * (y[head] - y[tail]), across: 0.2, down: 0.2 });
    }
  });
  return points;
}

function placeLabels(pen, run, camera) {
  const { x, y, halfWidth, halfHeight } = run.nodes;
  const boxOf = (node) => ({ x: x[node], y: y[node], across: halfWidth[node], down: halfHeight[node] });
  const inSight = run.floor.named.map((nodes) => nodes.filter((node) => camera.shows(x[node], y[node], x[node], y[node], 0)));
  const [middleX, middleY] = camera.centre;
  const isInFrame = (box) =>
    (Math.abs(box.x - middleX) + box.across) * camera.scale < camera.width / 2 && (Math.abs(box.y - middleY) + box.down) * camera.scale < camera.height / 2;
  const labels = wingLabels(pen, run, camera);
  const rooms = inSight.flat().slice(0, MOST_AVOIDED).map(boxOf);
  const lanes = lanePoints(run, camera);
  let tried = 0;
  inSight.forEach((nodes, rank) => {
    tried += nodes.length;
    for (const node of camera.scale >= LEAST_SCALES[rank] && tried <= MOST_NAMES ? nodes : []) {
      const lift = run.floor.lifts.find(({ stops }) => stops.includes(node));
      const style = { colour: lift ? run.palette.lift : rank ? run.palette.faint : run.palette.text, size: 11, weight: 500 };
      const label = labelOf(pen, camera, lift ? run.liftName(lift) : run.nodeName(node), style);
      const room = boxOf(node);
      const choices = GAPS.slice(0, rank ? 1 : undefined).flatMap((gap) => SIDES.map(([right, down]) => ({
        ...label,
        from: gap > GAPS[0] ? room : undefined,
        x: room.x + right * (room.across + label.across + gap / camera.scale),
        y: room.y + down * (room.down + label.down + gap / camera.scale),
      })));
      const isFree = (box) => isInFrame(box) && ![labels, rooms].some((taken) => taken.some((other) => overlaps(box, other)));
      const free = choices.slice(0, SIDES.length).find((box) => isFree(box) && !lanes.some((point) => overlaps(box, point))) ?? choices.find(isFree);
      if (free) labels.push(free);
    }
  });
  return labels;
}

function drawNames(pen, run, camera) {
  if (run.floor.grid) return;
  const view = [camera.left, camera.top, camera.scale, camera.width, camera.height].join();
  if (run.labels?.view !== view) run.labels = { view, placed: placeLabels(pen, run, camera) };
  for (const { text, style, x, y, across, down, from } of run.labels.placed) {
    if (from) {
      const nearest = (value, middle, half) => Math.min(middle + half, Math.max(middle - half, value));
      pen.beginPath();
      pen.moveTo(nearest(x, from.x, from.across), nearest(y, from.y, from.down));
      pen.lineTo(nearest(from.x, x, across), nearest(from.y, y, down));
      stroke(pen, run.palette.faint, 0.8 / camera.scale);
    }
    write(pen, camera, text, x, y, { ...style, halo: run.palette.night });
  }
}
