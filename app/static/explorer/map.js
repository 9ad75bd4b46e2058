// Words on a plane, with labels that keep clear of each other, and arrows between them.

import { svg } from "./dom.js";
import { link } from "./route.js";

const LINE = 18;
const MARGIN = 34;
const ruler = document.createElement("canvas").getContext("2d");

/** The word as it will be shown, cut to `most` pixels, and its width. */
export function fitted(word, most, strong = false) {
  ruler.font = `${strong ? "700 15px" : "400 13.5px"} ${getComputedStyle(document.body).fontFamily}`;
  const letters = [...word].slice(0, 60);
  let text = letters.join("");
  while (letters.length && ruler.measureText(text).width > most) text = `${letters.splice(-1) && letters.join("")}…`;
  return { text, width: ruler.measureText(text).width };
}

/**
 * `points` are {word, x, y, strong?, tone?}, most important first; `arrows` are [from, to, tone] by index.
 * Both axes have one scale, so distances and angles are as the projection gave them.
 */
export const wordMap =
  (points, arrows = [], aspect = 0.68) =>
  (width) => {
    const upright = width < 520;
    const height = Math.round(
      upright ? Math.max(width * aspect * 1.7, points.length * 14) : Math.min(width * aspect, 580),
    );
    const places = scaled(upright ? points.map((p) => ({ ...p, x: p.y, y: -p.x })) : points, width, height);
    const taken = places.map(({ x, y }) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
    const lines = arrows.flatMap(([from, to]) => along(places[from], places[to]));
    const marks = places.map((place) => {
      const { text, width: length } = fitted(place.word, Math.min(width / 2.5, 190), place.strong);
      const box =
        freeBox(place, length + 4, [...taken, ...lines], width, height, 40) ??
        freeBox(place, length + 4, taken, width, height, height);
      if (box) taken.push(box);
      return mark(place, text, box);
    });
    return { height, shapes: [arrows.map(([from, to, tone]) => arrow(places[from], places[to], tone)), marks] };
  };

function scaled(points, width, height) {
  const range = (axis) => [Math.min(...points.map((p) => p[axis])), Math.max(...points.map((p) => p[axis]))];
  const [[left, right], [bottom, top]] = [range("x"), range("y")];
  const scale = Math.min((width - 3 * MARGIN) / (right - left || 1e-9), (height - 2 * MARGIN) / (top - bottom || 1e-9));
  return points.map((point) => ({
    ...point,
    x: width / 2 + (point.x - (left + right) / 2) * scale,
    y: height / 2 - (point.y - (bottom + top) / 2) * scale,
  }));
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The nearest place for a label that is inside the picture and covers nothing. */
function freeBox({ x, y }, length, taken, width, height, reach) {
  for (let gap = 7; gap < reach; gap += 6) {
    for (const degrees of [0, 180, 90, 270, 35, 325, 145, 215, 65, 295, 115, 245]) {
      const [dx, dy] = [Math.cos((degrees * Math.PI) / 180), -Math.sin((degrees * Math.PI) / 180)];
      const shift = (part) => (Math.max(-1, Math.min(1, part * 1.8)) - 1) / 2;
      const box = {
        x: x + dx * gap + shift(dx) * length,
        y: y + dy * gap + shift(dy) * LINE,
        width: length,
        height: LINE,
        gap,
      };
      const inside = box.x >= 0 && box.y >= 0 && box.x + length <= width && box.y + LINE <= height;
      if (inside && !taken.some((other) => overlap(box, other))) return box;
    }
  }
  return null;
}

/** Small boxes along a line, for labels to avoid if they can. */
function along(from, to) {
  const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 10);
  const at = (step, axis) => from[axis] + ((to[axis] - from[axis]) * step) / steps;
  return Array.from({ length: steps }, (_, step) => ({ x: at(step, "x"), y: at(step, "y"), width: 1, height: 1 }));
}

function mark({ word, x, y, strong, tone = "" }, text, box) {
  const clamp = (value, low, size) => Math.max(low, Math.min(value, low + size));
  return svg(
    "a",
    { href: link("neighbors", { word }), class: `mark ${tone} ${strong ? "strong" : ""}`, "aria-label": word },
    svg("title", {}, word),
    box?.gap > 10 && svg("line", { x1: x, y1: y, x2: clamp(x, box.x, box.width), y2: clamp(y, box.y + 2, LINE - 4) }),
    svg("circle", { cx: x, cy: y, r: strong ? 5.5 : 4 }),
    box && svg("text", { x: box.x + 2, y: box.y + 13.5 }, text),
  );
}

function arrow(from, to, tone = "") {
  const length = Math.hypot(to.x - from.x, to.y - from.y) - 8;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    length > 8 &&
    svg(
      "g",
      { class: `arrow ${tone}`, transform: `translate(${from.x} ${from.y}) rotate(${degrees})` },
      svg("line", { x1: 7, x2: length - 6 }),
      svg("path", { d: `M${length} 0l-9 -4v8z` }),
    )
  );
}
