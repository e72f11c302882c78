"use strict";
// One agent, with the marks of what it does in this step. Shapes tell them apart, as well as colours.
const BOLT = [[0.25, -0.7], [-0.45, 0.12], [-0.05, 0.12], [-0.25, 0.7], [0.45, -0.12], [0.05, -0.12]];

function drawAgent(pen, run, camera, agent, time, disc) {
  const { palette, step } = run;
  const { x, y, radius } = disc;
  const size = radius * camera.scale;
  if (run.crashed.has(agent)) return drawCross(pen, disc, palette.trouble);
  const heading = run.heading(agent, time);
  if (heading !== undefined) drawPoint(pen, disc, heading, colourOf(run, agent));
  circle(pen, x, y, radius);
  fill(pen, colourOf(run, agent));
  if (run.isInTrouble(agent, step)) drawTrouble(pen, run, agent, disc, size > 3.5);
  else if (size > 3.5) stroke(pen, palette.night, 1 / camera.scale);
  if (run.isWaiting(agent, step)) {
    pen.beginPath();
    pen.rect(x - 1.15 * radius, y - 1.15 * radius, 2.3 * radius, 2.3 * radius);
    stroke(pen, palette.waiting, radius / 3.5);
  }
  drawActivity(pen, run, agent, disc);
  if (run.range && size > 4) drawBattery(pen, run, agent, disc);
  if (size > 3.2 + 2.4 * Math.max(2, String(agent).length)) {
    write(pen, camera, String(agent), x, y + 0.5 / camera.scale, { colour: palette.night, size: Math.min(13, size * 1.05), weight: 700 });
  }
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawCross(pen, { x, y, radius }, colour) {
  pen.beginPath();
  for (const side of [-0.7, 0.7]) {
    pen.moveTo(x - 0.7 * radius, y - side * radius);
    pen.lineTo(x + 0.7 * radius, y + side * radius);
  }
  stroke(pen, colour, radius / 2);
}

function drawPoint(pen, { x, y, radius }, angle, colour) {
  pen.beginPath();
  for (const [turn, reach] of [[-0.55, 1.1], [0, 1.8], [0.55, 1.1]]) {
    pen.lineTo(x + Math.cos(angle + turn) * radius * reach, y + Math.sin(angle + turn) * radius * reach);
  }
  fill(pen, colour);
}

// The pen's path is the agent's disc.
function drawTrouble(pen, run, agent, disc, isLarge) {
  const { x, y, radius } = disc;
  const { trouble } = run.palette;
  stroke(pen, trouble, radius / 2);
  if (run.flag(agent, run.step) === "violation") {
    circle(pen, x, y, 1.75 * radius);
    stroke(pen, trouble, radius / 3);
  }
  const wanted = run.at("proposed", agent, run.step);
  if (!isLarge || wanted < 0 || !run.isHeld(agent, run.step)) return;
  drawPoint(pen, disc, Math.atan2(run.nodes.y[wanted] - y, run.nodes.x[wanted] - x), trouble);
}

function drawActivity(pen, run, agent, { x, y, radius }) {
  const cause = run.cause(agent, run.step);
  if (cause !== "DWELLING" && cause !== "CHARGING") return;
  const [right, up] = [x + radius, y - radius];
  pen.beginPath();
  if (cause === "DWELLING") pen.rect(right - 0.55 * radius, up - 0.55 * radius, 1.1 * radius, 1.1 * radius);
  else for (const [dx, dy] of BOLT) pen.lineTo(right + 1.5 * dx * radius, up + 1.5 * dy * radius);
  pen.closePath();
  stroke(pen, run.palette.night, radius / 3);
  fill(pen, cause === "DWELLING" ? run.palette.station : run.palette.charger);
}

function drawBattery(pen, run, agent, { x, y, radius }) {
  const share = run.at("charges", agent, run.step) / run.range;
  for (const [length, colour] of [[1, run.palette.wall], [share, run.palette.charger]]) {
    pen.fillStyle = colour;
    pen.fillRect(x - radius, y + 1.35 * radius, 2 * radius * length, 0.35 * radius);
  }
}
