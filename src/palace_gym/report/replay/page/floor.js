"use strict";
// The layers that seldom change: the floor, and the pheromone lanes on it.
const FONT = 'Inter, system-ui, "Segoe UI", "Helvetica Neue", Arial, sans-serif';
const LANE_SHADES = 7;
const LANES_A_FRAME = 200;

// A pen in the floor's units, with `camera.scale` pixels to each.
function clearedPen(canvas, camera, backdrop) {
  const pen = canvas.getContext("2d");
  pen.reset();
  if (backdrop) pen.drawImage(backdrop, 0, 0);
  const scale = camera.scale * devicePixelRatio;
  pen.setTransform(scale, 0, 0, scale, -camera.left * scale, -camera.top * scale);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}

function stroke(pen, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

function fill(pen, colour) {
  Object.assign(pen, { fillStyle: colour }).fill();
}

function write(pen, camera, text, x, y, { colour, halo, size = 11, align = "center", weight = 500 }) {
  pen.save();
  pen.translate(x, y);
  pen.scale(1 / camera.scale, 1 / camera.scale);
  Object.assign(pen, { font: `${weight} ${size}px ${FONT}`, textAlign: align, textBaseline: "middle" });
  Object.assign(pen, { fillStyle: colour, strokeStyle: halo, lineWidth: 3 });
  if (halo) pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}

function barAcross(pen, run, tail, head) {
  const [x, y, dx, dy] = run.gap(tail, head);
  pen.moveTo(x - dy * 0.48, y + dx * 0.48);
  pen.lineTo(x + dy * 0.48, y - dx * 0.48);
}

function drawFloor(canvas, run, camera) {
  const pen = clearedPen(canvas, camera);
  pen.fillStyle = run.palette.night;
  pen.fillRect(camera.left - 1, camera.top - 1, camera.width / camera.scale + 2, camera.height / camera.scale + 2);
  (run.floor.grid ? drawGrid : drawRooms)(pen, run, camera);
  drawSitePlaces(pen, run, camera);
}

// One pixel for each cell, coloured by `colourOf(node)`.
function cellImage(run, background, colourOf) {
  const [width, height] = run.floor.grid;
  const asPixel = (hex) => new Uint32Array(Uint8Array.from(Crowd.channels(hex)).buffer)[0];
  const known = new Map();
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer).fill(asPixel(background));
  run.nodes.x.forEach((x, node) => {
    const colour = colourOf(node);
    if (!known.has(colour)) known.set(colour, asPixel(colour));
    pixels[run.nodes.y[node] * width + x] = known.get(colour);
  });
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function drawCells(pen, camera, image) {
  pen.imageSmoothingEnabled = camera.scale < 2;
  pen.drawImage(image, -0.5, -0.5);
}

function drawGrid(pen, run, camera) {
  const { palette } = run;
  if (!run.cells) {
    const tags = Object.entries(run.floor.tags);
    const tagged = new Map(tags.flatMap(([tag, nodes]) => nodes.map((node) => [node, palette.tags[tag]])));
    run.cells = cellImage(run, palette.wall, (node) => tagged.get(node) ?? palette.ground);
  }
  drawCells(pen, camera, run.cells);
  if (camera.scale < 7) return;
  const [width, height] = run.floor.grid;
  pen.beginPath();
  for (let x = -0.5; x < width; x++) pen.rect(x, -0.5, 0, height);
  for (let y = -0.5; y < height; y++) pen.rect(-0.5, y, width, 0);
  stroke(pen, `${palette.night}70`, 1 / camera.scale);
}

function drawRooms(pen, run, camera) {
  const { palette, nodes, corridors, floor } = run;
  const pixel = 1 / camera.scale;
  const tint = (wing) => palette.wings[Math.max(0, wing) % palette.wings.length];
  floor.wings.forEach(({ outline }, wing) => {
    pen.beginPath();
    const halfway = (i) => outline[i].map((value, axis) => (value + outline[(i + 1) % outline.length][axis]) / 2);
    pen.moveTo(...halfway(outline.length - 1));
    outline.forEach((corner, i) => pen.arcTo(...corner, ...halfway(i), 0.6));
    pen.closePath();
    fill(pen, `${tint(wing)}10`);
    stroke(pen, `${tint(wing)}45`, pixel);
  });
  const line = (tail, head) => {
    pen.moveTo(nodes.x[tail], nodes.y[tail]);
    pen.lineTo(nodes.x[head], nodes.y[head]);
  };
  corridors.tail.forEach((tail, i) => {
    const head = corridors.head[i];
    if (!camera.shows(nodes.x[tail], nodes.y[tail], nodes.x[head], nodes.y[head])) return;
    pen.beginPath();
    line(tail, head);
    const isNarrow = run.isShape(tail, "closet") || run.isShape(head, "closet");
    stroke(pen, corridors.isTunnel[i] ? palette.tunnel : palette.corridor, floor.lane_width * (isNarrow ? 0.6 : 1));
  });
  drawSiteWays(pen, run, camera);
  const size = Math.min(0.45, Math.max(0.2, 3.5 * pixel));
  pen.beginPath();
  corridors.tail.forEach((tail, i) => {
    if (!corridors.isOneWay[i]) return;
    const [x, y, dx, dy] = run.gap(tail, corridors.head[i]).map((value, k) => (k < 2 ? value : value * size));
    pen.moveTo(x - dx / 2 - dy, y - dy / 2 + dx);
    pen.lineTo(x + dx / 2, y + dy / 2);
    pen.lineTo(x - dx / 2 + dy, y - dy / 2 - dx);
  });
  stroke(pen, palette.faint, size / 3);
  const devices = new Set(floor.devices);
  nodes.x.forEach((x, node) => {
    if (run.isShape(node, "waypoint") || !camera.shows(x, nodes.y[node])) return;
    pen.beginPath();
    const isCloset = run.isShape(node, "closet");
    pen.roundRect(...run.box(node, isCloset ? -0.04 : 0), camera.scale < 6 ? 0 : isCloset ? 0.16 : 0.3);
    fill(pen, palette.room);
    if (devices.has(node)) fill(pen, `${palette.device}38`);
    const wall = devices.has(node) ? palette.device : tint(nodes.wing[node]) + (isCloset ? "55" : "aa");
    stroke(pen, wall, Math.min(0.11, (devices.has(node) ? 2 : 1.2) * pixel));
  });
  pen.beginPath();
  for (const [tail, head] of floor.doors) barAcross(pen, run, tail, head);
  stroke(pen, palette.door, Math.max(0.14, 1.5 * pixel));
}

// Under the rooms: a block's lanes, and a dashed line for each lift's shaft.
function drawSiteWays(pen, run, camera) {
  const { palette, nodes, corridors, floor } = run;
  for (const block of floor.blocks) {
    const members = new Set(block.nodes);
    pen.beginPath();
    corridors.tail.forEach((tail, i) => {
      if (!members.has(tail) || !members.has(corridors.head[i])) return;
      pen.moveTo(nodes.x[tail], nodes.y[tail]);
      pen.lineTo(nodes.x[corridors.head[i]], nodes.y[corridors.head[i]]);
    });
    stroke(pen, `${palette.block}70`, floor.lane_width);
  }
  pen.setLineDash([3 / camera.scale, 6 / camera.scale]);
  for (const { stops } of floor.lifts) {
    pen.beginPath();
    for (const stop of stops) pen.lineTo(nodes.x[stop], nodes.y[stop]);
    stroke(pen, `${palette.lift}80`, 1 / camera.scale);
  }
  pen.setLineDash([]);
}

function drawSitePlaces(pen, run, camera) {
  const { blocks, chargers, lifts } = run.floor;
  const rooms = blocks.flatMap(({ nodes }) => nodes).filter((node) => run.floor.grid || !run.isShape(node, "waypoint"));
  for (const [kind, nodes] of [["block", rooms], ["charger", chargers], ["lift", lifts.flatMap(({ stops }) => stops)]]) {
    pen.beginPath();
    for (const node of nodes) pen.roundRect(...run.box(node), 0.3);
    fill(pen, `${run.palette[kind]}38`);
    stroke(pen, run.palette[kind], Math.min(0.2, 1.5 / camera.scale));
  }
}

// Each direction keeps to its right, so that a lane shows which way the traffic goes.
// It yields after every few hundred, so that a large floor's lanes can be spread over several frames.
function* drawLanes(canvas, run, camera, { lanes, names }) {
  const pen = clearedPen(canvas, camera);
  const { x, y } = run.nodes;
  const levels = lanes ? run.lanes() : new Map();
  let strongest = 4 * run.lane_deposit;
  for (const level of levels.values()) strongest = Math.max(strongest, level);
  const shades = Array.from({ length: LANE_SHADES }, () => []);
  for (const [edge, level] of levels) {
    const shade = Math.round((level / strongest) ** 0.7 * LANE_SHADES) - 1;
    const [tail, head] = [Math.floor(edge / x.length), edge % x.length];
    if (shade >= 0 && camera.shows(x[tail], y[tail], x[head], y[head])) shades[shade].push([tail, head]);
  }
  const isClose = camera.scale >= 6;
  pen.lineCap = "butt";
  let drawn = 0;
  for (const [shade, edges] of shades.entries()) {
    const strength = (shade + 1) / LANE_SHADES;
    Object.assign(pen, { strokeStyle: run.palette.lane, globalAlpha: 0.1 + 0.8 * strength ** 1.3 });
    pen.lineWidth = isClose ? 0.06 + 0.17 * strength : 1 / camera.scale / devicePixelRatio;
    for (const [tail, head] of edges) {
      const aside = (run.oneWays.has(tail * x.length + head) ? 0 : 0.16) / (Math.hypot(x[head] - x[tail], y[head] - y[tail]) || 1);
      const [right, down] = [(y[tail] - y[head]) * aside, (x[head] - x[tail]) * aside];
      const [from, to] = [tail, head].map((node) => (isClose ? 0 : run.share(node, tail, head)));
      pen.beginPath();
      pen.moveTo(x[tail] + (x[head] - x[tail]) * from + right, y[tail] + (y[head] - y[tail]) * from + down);
      pen.lineTo(x[head] - (x[head] - x[tail]) * to + right, y[head] - (y[head] - y[tail]) * to + down);
      pen.stroke();
      if (++drawn % LANES_A_FRAME) continue;
      pen.getImageData(0, 0, 1, 1); // or the browser would put all the work off until the picture is used
      yield;
    }
  }
  pen.globalAlpha = 1;
  for (let node = 0; isClose && !run.floor.grid && node < x.length; node++) {
    if (!run.isShape(node, "waypoint") && camera.shows(x[node], y[node])) pen.clearRect(...run.box(node, 0.02));
  }
  if (names) drawNames(pen, run, camera);
}
