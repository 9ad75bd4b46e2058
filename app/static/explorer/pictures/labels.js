// Where labels go. Each is {box, leader}: either it is plainly nearest to its own dot, or a line leads there.
// No label covers a dot, another label or a leader.

import {
  centre,
  clamp,
  cross,
  DIRECTIONS,
  distance,
  grown,
  nearestIn,
  overlap,
  passesThrough,
  within,
} from "./geometry.js";
import { LINE } from "./text.js";

const BESIDE = 8;
const GAPS = [BESIDE, 22, 30, 40, 52, 66, 82, 100, 125, 150];
const CLEAR_OF_OTHER_DOTS = { beside: 18, led: 13 };
/** Each fault counts like so many more pixels between a label and its dot. */
const COSTS = { coversArrow: 25, crossesLine: 15, grazesDot: 80 };
const ATTEMPTS = 4;

/** Labels round their dots, or null if they do not fit. One that finds no place goes first the next time. */
export function scattered(sizes, dots, arrows, frame) {
  let order = [...dots.keys()];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const labels = [];
    const homeless = [];
    for (const at of order) {
      const others = dots.filter((_, other) => other !== at);
      labels[at] = bestPlace(sizes[at], dots[at], { others, placed: labels.filter(Boolean), arrows, frame });
      if (!labels[at]) homeless.push(at);
    }
    if (!homeless.length) return labels;
    if (homeless.length > dots.length / 4) break;
    order = [...new Set([...homeless, ...order])];
  }
  return null;
}

function bestPlace(size, dot, scene) {
  let best = null;
  let least = Infinity;
  for (const gap of GAPS) {
    for (const direction of DIRECTIONS) {
      if (gap >= least) return best;
      const label = candidate(size, dot, direction, gap);
      const cost = isAllowed(label, dot, scene) ? gap + faults(label, scene) : Infinity;
      if (cost < least) {
        best = label;
        least = cost;
      }
    }
  }
  return best;
}

function candidate({ width, height }, dot, direction, gap) {
  const start = (axis, length) =>
    dot[axis] + direction[axis] * gap + ((clamp(direction[axis] * 2, -1, 1) - 1) * length) / 2;
  const box = { x: start("x", width), y: start("y", height), width, height };
  return { box, leader: gap > BESIDE ? [dot, nearestIn(grown(box, 1), dot)] : null };
}

function isAllowed({ box, leader }, dot, { others, placed, frame }) {
  const room = grown(box, 2);
  const clearance = CLEAR_OF_OTHER_DOTS[leader ? "led" : "beside"];
  const middle = centre(box);
  const isRival = (other) => distance(other, middle) < 1.15 * distance(dot, middle);
  const collides = (other) =>
    overlap(room, grown(other.box, 1)) ||
    (other.leader && passesThrough(other.leader, room)) ||
    (leader && passesThrough(leader, grown(other.box, 2)));
  return (
    within(frame, room) &&
    others.every((other) => distance(other, nearestIn(box, other)) >= clearance) &&
    (leader || !others.some(isRival)) &&
    !placed.some(collides)
  );
}

function faults({ box, leader }, { others, placed, arrows }) {
  const covered = arrows.filter((arrow) => passesThrough(arrow, box));
  if (!leader) return COSTS.coversArrow * covered.length;
  const lines = [...arrows, ...placed.map((other) => other.leader)].filter((line) => line && !line.includes(leader[0]));
  const crossed = lines.filter((line) => cross(line, leader));
  const grazed = others.filter((other) => passesThrough(leader, grown({ ...other, width: 0, height: 0 }, 5)));
  return COSTS.coversArrow * covered.length + COSTS.crossesLine * crossed.length + COSTS.grazesDot * grazed.length;
}

const ROW_GAP = 7;
export const columnHeight = (sizes) => sizes.reduce((total, { height }) => total + height + ROW_GAP, 0);

/** Labels down a column to the right of every dot. Each row takes the dot that is highest as seen from it, so no leaders cross. */
export function inColumn(sizes, dots, x, top) {
  const labels = [];
  const waiting = [...dots.keys()];
  let y = top;
  while (waiting.length) {
    const end = { x: x - 3, y: y + LINE / 2 };
    const slope = (at) => (dots[at].y - end.y) / (end.x - dots[at].x);
    const at = waiting.sort((a, b) => slope(a) - slope(b)).shift();
    labels[at] = { box: { x, y, width: sizes[at].width, height: sizes[at].height }, leader: [dots[at], end] };
    y += sizes[at].height + ROW_GAP;
  }
  return labels;
}
