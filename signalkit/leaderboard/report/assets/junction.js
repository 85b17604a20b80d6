"use strict";
// Draws one frame of a recording that recording.py made. Distances are in metres from the junction's centre.

const { recordings, steps, longQueue, words, phaseNames, phaseColours } = JSON.parse(document.getElementById("replay-data").textContent);
const COLUMNS = 8;
const CRASHED = 1, BREAKS_RULES = 2;
const LONG_WAIT = 60;
const LIGHTS = { G: "#22c55e", g: "#22c55e", y: "#fbbf24" }, RED = "#ef4444";
const WAIT_COLOURS = [[224, 242, 254], [253, 224, 71], [249, 115, 22], [220, 38, 38]];

const say = (key, blanks) => words[key].replace(/{(\w+)}/g, (_, name) => blanks[name]);
const phaseColour = (phase) => phaseColours[phase % phaseColours.length];
const entryLane = (recording, id) => recording.lanes[recording.entries.find((entry) => entry.id === id).name];
const incidentsAt = (recording, step) => recording.incidents.filter(({ start, end }) => start <= step && step < end);

function shade(colours, share) {
  const at = Math.min(share, 0.999) * (colours.length - 1), low = Math.floor(at);
  return `rgb(${colours[low].map((value, i) => value + (colours[low + 1][i] - value) * (at - low))})`;
}

function trace(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
}

function stroke(pen, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
}

function heading([fromX, fromY], [toX, toY]) {
  const length = Math.hypot(toX - fromX, toY - fromY) || 1;
  return [(toX - fromX) / length, (toY - fromY) / length];
}

const along = ([x, y], [dx, dy], ahead, right = 0) => [x + dx * ahead - dy * right, y + dy * ahead + dx * right];

function* rowsOf(numbers) {
  for (let start = 0; start < numbers.length; start += COLUMNS) yield numbers.subarray(start, start + COLUMNS);
}

function drawRoads(pen, recording, step) {
  const lanes = Object.values(recording.lanes), outer = lanes.filter((lane) => !lane.inner);
  for (const [some, colour, extra] of [[lanes, "#3b4454", 0.1], [outer, "#8a94a6", 0.25], [outer, "#3b4454", -0.25]]) {
    for (const lane of some) {
      trace(pen, lane.shape);
      stroke(pen, colour, lane.width + extra);
    }
  }
  pen.fillStyle = "#3b4454";
  for (const shape of recording.junctions) {
    trace(pen, shape);
    pen.fill();
  }
  for (const { kind, lane } of incidentsAt(recording, step)) {
    if (kind !== "closure") continue;
    trace(pen, entryLane(recording, lane).shape);
    stroke(pen, "#f59e0b99", entryLane(recording, lane).width - 0.4, [1, 2]);
  }
}

// `coming` marks the movements of a phase that is chosen but not yet green.
function drawLights(pen, recording, state, coming) {
  recording.links.forEach((link, index) => {
    if (!link) return;
    const [entry, exit] = link.map((name) => recording.lanes[name]), light = LIGHTS[state[index]];
    const line = entry.shape.at(-1), inward = heading(...entry.shape.slice(-2)), [out] = exit.shape;
    if (light || coming?.[index]) {
      const bend = Math.hypot(out[0] - line[0], out[1] - line[1]) * 0.4;
      trace(pen, [line]);
      pen.bezierCurveTo(...along(line, inward, bend), ...along(out, heading(...exit.shape), -bend), ...out);
      if (light) stroke(pen, light + "66", 1.2);
      else stroke(pen, "#ffffffaa", 0.5, [1.2, 1.2]);
    }
    const siblings = recording.links.filter((other) => other?.[0] === link[0]);
    const share = (entry.width - 0.3) / siblings.length, right = (siblings.length / 2 - siblings.indexOf(link)) * share;
    trace(pen, [along(line, inward, 0.7, right), along(line, inward, 0.7, right - share)]);
    stroke(pen, light ?? RED, 1.4);
  });
}

function drawVehicles(pen, now, next, progress) {
  const later = new Map([...rowsOf(next)].map((row) => [row[0], row]));
  for (const row of rowsOf(now)) {
    const [id, x, y, angle, length, width, wait, status] = row;
    const [, toX, toY, toAngle] = later.get(id) ?? row;
    pen.save();
    pen.translate((x + (toX - x) * progress) / 10, (y + (toY - y) * progress) / 10);
    pen.rotate(((angle + (((toAngle - angle + 540) % 360) - 180) * progress) * Math.PI) / 180);
    pen.beginPath();
    pen.roundRect(-width / 20, 0, width / 10, length / 10, [0.8, 0.8, 0.3, 0.3]);
    pen.fillStyle = status === CRASHED ? "#000" : shade(WAIT_COLOURS, wait / LONG_WAIT);
    pen.fill();
    if (status) stroke(pen, status === BREAKS_RULES ? "#d946ef" : "#fff", 0.5);
    pen.restore();
  }
}

// Where a lane enters the picture, which reaches `half` from its centre, and the lane's heading there.
function entrance({ shape }, half) {
  const inside = (point) => point.every((value, axis) => Math.abs(value) <= half[axis]);
  let point = shape.at(-1), inward;
  for (let index = shape.length - 2; index >= 0; index--) {
    inward = heading(shape[index], point);
    if (!inside(shape[index])) {
      const room = point.map((value, axis) => (half[axis] + value * Math.sign(inward[axis])) / Math.abs(inward[axis]));
      return [along(point, inward, -Math.max(0, Math.min(...room))), inward];
    }
    point = shape[index];
  }
  return [point, inward];
}

// From here on the pen works in pixels from the centre, and `scale` is pixels per metre.
function label(pen, text, [x, y], background, { size = 12, angle = 0, within } = {}) {
  pen.save();
  Object.assign(pen, { font: `600 ${size}px ${getComputedStyle(document.body).fontFamily}`, textAlign: "center" });
  const width = pen.measureText(text).width + size * 0.6, height = size * (within ? 1.6 : 1.15);
  const fit = (value, room) => Math.max(-room, Math.min(room, value));
  if (within) pen.translate(fit(x, within[0] - width / 2 - 2), fit(y, within[1] - height / 2 - 2));
  else pen.translate(x, y);
  pen.rotate(angle);
  pen.beginPath();
  pen.roundRect(-width / 2, -height / 2, width, height, 3);
  pen.fillStyle = background;
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText(text, 0, size * 0.36);
  pen.restore();
}

function drawLaneNames(pen, recording, half, scale) {
  const named = new Set();
  for (const { id, name, arm, phase } of recording.entries) {
    const lane = recording.lanes[name], [point, inward] = entrance(lane, half.map((pixels) => pixels / scale));
    const start = point.map((metres) => metres * scale), size = Math.min(11, lane.width * scale * 0.85);
    const angle = Math.abs(inward[1]) > Math.abs(inward[0]) ? -Math.PI / 2 : 0;
    if (size >= 6) label(pen, id, along(start, inward, 13), phaseColour(phase), { size, angle });
    if (!named.has(arm)) label(pen, arm, along(start, inward, 13, (lane.width * scale) / 2 + (angle ? 26 : 14)), "#64748b", { size: 11, within: half });
    named.add(arm);
  }
}

// A wreck that is out of the picture is named where its lane enters the picture.
function drawIncidents(pen, recording, step, half, scale) {
  const shown = new Map();
  for (const { kind, lane, distance, place } of incidentsAt(recording, step)) {
    const [edge, inward] = entrance(entryLane(recording, lane), half.map((pixels) => pixels / scale));
    const inView = place?.every((metres, axis) => Math.abs(metres) * scale < half[axis]);
    const target = (inView ? place : edge).map((metres) => metres * scale);
    const upright = Math.abs(inward[1]) > Math.abs(inward[0]), { arm } = recording.entries.find(({ id }) => id === lane);
    const earlier = shown.get(arm) ?? 0;
    shown.set(arm, earlier + 1);
    const arrow = place && !inView ? (upright ? "↑↓"[+(inward[1] < 0)] : "←→"[+(inward[0] < 0)]) : "";
    const start = edge.map((metres) => metres * scale);
    const at = upright ? along(start, inward, 48 + 22 * earlier, 125) : along(start, inward, 70, 42 + 11 * scale + 22 * earlier);
    const colour = kind === "wreck" ? "#111827" : "#b45309";
    trace(pen, [inView ? target : along(target, inward, 26), at]);
    stroke(pen, colour, 1.5);
    label(pen, `${say(kind, { lane, distance: Math.round(distance) })} ${arrow}`.trim(), at, colour, { within: half });
  }
}
