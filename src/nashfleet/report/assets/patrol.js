// A patrol's replay: it lays the pictures and strips that Python made over one another.
// A place is [row, column, layer]; the canvas is scaled so that a cell is one unit wide.

const CLOSE_UP = 48; // cells along the longer side, when the view follows a robot

const data = await unpack();
const [rows, columns] = data.shape;
const frames = data.rounds.length;
const intruders = data.peaks.length / (3 * frames);
const canvas = $("map");
const pen = canvas.getContext("2d", { alpha: false });
const styles = getComputedStyle(canvas);
const colour = (name) => styles.getPropertyValue(`--${name}`);

async function load(src) {
  const picture = element("img", { src });
  await picture.decode();
  return picture;
}

const bell = await load(data.bell.picture);
const layers = []; // the view from above comes first
for (const { walls, fixed, idleness } of data.layers) {
  layers.push({ walls: await load(walls), fixed: await load(fixed), idleness: await load(idleness) });
}

let shown; // what the form asks for
let width; // of the canvas, in CSS pixels
let pixel; // the size of a CSS pixel, in cells

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const isInLayer = (layer) => shown.layer === null || shown.layer === layer;

function placeIn(track, who, frame) {
  const at = 3 * (who * frames + frame);
  return track.subarray(at, at + 3);
}

/** The [x, y] of a robot, which glides from each frame to the next. */
function pointOf(robot, frame, fraction = 0) {
  if (fraction > 0) {
    const [from, to] = [pointOf(robot, frame), pointOf(robot, frame + 1)];
    return from.map((start, axis) => start + fraction * (to[axis] - start));
  }
  const [cell, drift] = [data.cells, data.drift].map((track) => placeIn(track, robot, frame));
  return [1, 0].map((axis) => cell[axis] + 0.5 + drift[axis] / 100);
}

function peaksIn(frame) {
  const all = Array.from({ length: intruders }, (_, who) => placeIn(data.peaks, who, frame));
  return all.filter(([row]) => row >= 0);
}

function drawInterest(fixed, frame) {
  pen.drawImage(fixed, 0, 0, columns, rows);
  const [down, across] = data.bell.reach;
  for (const [row, column, layer] of peaksIn(frame)) {
    pen.globalAlpha = data.bell.fading[Math.abs(layer - (shown.layer ?? layer))];
    pen.drawImage(bell, column - across, row - down, 2 * across + 1, 2 * down + 1);
  }
  pen.globalAlpha = 1;
}

function drawFootprint(robot, frame) {
  const [row, column, layer] = placeIn(data.cells, robot, frame);
  const view = data.views[robot * frames + frame];
  pen.beginPath();
  for (let strip = data.firstStrips[view]; strip < data.firstStrips[view + 1]; strip++) {
    const [down, across, deeper, length] = data.strips.subarray(4 * strip, 4 * strip + 4);
    if (isInLayer(layer + deeper)) pen.rect(column + across, row + down, length, 1);
  }
  pen.fillStyle = `${colour("footprint")}60`;
  pen.fill();
}

function drawTrail(robot, frame, fraction) {
  pen.beginPath();
  for (let past = Math.max(0, frame - data.trail); past <= frame; past++) {
    pen.lineTo(...pointOf(robot, past));
  }
  pen.lineTo(...pointOf(robot, frame, fraction));
  stroke(`${colour("robot")}70`, 1.5);
}

function stroke(style, pixels) {
  Object.assign(pen, { strokeStyle: style, lineWidth: pixels * pixel, lineJoin: "round" });
  pen.stroke();
}

/** Fills the path that has been begun. A mark in another layer is hollow. */
function mark(name, layer) {
  const [inside, edge] = isInLayer(layer) ? [name, "paper"] : ["paper", name];
  pen.fillStyle = colour(inside);
  pen.fill();
  stroke(colour(edge), 1.5);
}

const markRadius = () => clamp(0.35, 4.5 * pixel, 9 * pixel);

function drawRobot(robot, frame, fraction) {
  pen.beginPath();
  pen.arc(...pointOf(robot, frame, fraction), markRadius(), 0, 2 * Math.PI);
  mark("robot", placeIn(data.cells, robot, frame)[2]);
}

function drawIntruder([row, column, layer]) {
  const out = 1.4 * markRadius();
  pen.beginPath();
  for (const [x, y] of [[-out, 0], [0, -out], [out, 0], [0, out]]) {
    pen.lineTo(column + 0.5 + x, row + 0.5 + y);
  }
  pen.closePath();
  mark("intruder", layer);
}

/** Writes above a point, but within the map. */
function label(text, x, y) {
  pen.save();
  pen.scale(pixel, pixel);
  Object.assign(pen, { font: `12px ${styles.fontFamily}`, lineWidth: 3, lineJoin: "round" });
  Object.assign(pen, { strokeStyle: colour("paper"), fillStyle: colour("ink") });
  const length = pen.measureText(text).width;
  const left = clamp(x / pixel - length / 2, 2, columns / pixel - length - 2);
  const base = Math.max(12, y / pixel - 5);
  pen.strokeText(text, left, base);
  pen.fillText(text, left, base);
  pen.restore();
}

function drawScaleBar({ cells, label: text }) {
  const [left, y] = [12 * pixel, rows - 10 * pixel];
  pen.beginPath();
  pen.moveTo(left, y);
  pen.lineTo(left + cells, y);
  stroke(colour("ink"), 2);
  label(text, left + cells / 2, y);
}

/** Sets the scale, and keeps a robot that is followed as near the middle as the map's edge lets it. */
function aim(frame, fraction) {
  const zoom = shown.follow === null ? 1 : Math.max(rows, columns) / CLOSE_UP;
  const [left, top] = pointOf(shown.follow ?? 0, frame, fraction).map((middle, axis) => {
    const side = [columns, rows][axis];
    return clamp(middle - side / zoom / 2, 0, side - side / zoom);
  });
  pixel = columns / zoom / width;
  pen.setTransform((zoom * canvas.width) / columns, 0, 0, (zoom * canvas.height) / rows, 0, 0);
  pen.translate(-left, -top);
  pen.imageSmoothingEnabled = pixel > 1; // cells stay crisp while they can be seen
}

function draw(frame, elapsed) {
  const fraction = data.trail ? elapsed : 0; // where a trail would cut walls, so would a glide
  aim(frame, fraction);
  const { walls, fixed, idleness } = layers[(shown.layer ?? -1) + 1];
  const eachRobot = (action) => data.robots.forEach((_, robot) => action(robot, frame, fraction));
  pen.fillStyle = colour("paper");
  pen.fillRect(0, 0, columns, rows);
  if (shown.ground === "idleness") pen.drawImage(idleness, 0, 0, columns, rows);
  else drawInterest(fixed, frame);
  if (shown.footprints) eachRobot(drawFootprint);
  pen.drawImage(walls, 0, 0, columns, rows);
  if (shown.trails) eachRobot(drawTrail);
  eachRobot(drawRobot);
  if (shown.follow === null) drawScaleBar(data.scaleBar);
  if (shown.names) {
    eachRobot((robot) => {
      const [x, y] = pointOf(robot, frame, fraction);
      label(data.robots[robot], x, y - markRadius());
    });
  }
  if (shown.intruders) peaksIn(frame).forEach(drawIntruder);
}

function readForm() {
  shown = Object.fromEntries(new FormData($("shown")));
  for (const name of ["layer", "follow"]) shown[name] = shown[name] ? Number(shown[name]) : null;
}

function fitCanvas() {
  width = canvas.clientWidth;
  canvas.width = Math.ceil(width * devicePixelRatio);
  canvas.height = Math.ceil((canvas.width * rows) / columns);
}

readForm();
fitCanvas();
const player = new Player(data.rounds, draw, 0);
$("shown").onchange = () => {
  readForm();
  player.seek();
};
new ResizeObserver(() => {
  fitCanvas();
  player.seek();
}).observe(canvas.parentNode);
