// Words on a plane, with their labels, and arrows between them.

import { svg } from "../../common/dom.js";
import { titleOf } from "../fields.js";
import { link } from "../route.js";
import { dotsIn } from "./dots.js";
import { centre, clamp, distance } from "./geometry.js";
import { columnHeight, inColumn, scattered } from "./labels.js";
import { textAt, wrapped } from "./text.js";

const NARROW = 520;

/** `points` are {word, x, y, fields?, strong?, tone?}, most important first; `arrows` are {from, to, tone?}, by index. */
export const wordMap =
  (points, arrows = [], aspect = 0.68) =>
  (width) => {
    const turned = width < NARROW && !arrows.length ? points.map((p) => ({ ...p, x: p.y, y: -p.x })) : points;
    const height = Math.round(width < NARROW ? width * aspect * 1.7 : Math.min(width * aspect, 580));
    const layout =
      roundTheDots(turned, arrows, { width, height }, 0) ??
      roundTheDots(turned, arrows, { width, height: Math.round(height * 1.6) }, 50) ??
      besideTheDots(turned, arrows, { width, height });
    const { dots, labels, texts } = layout;
    const shapes = [
      arrows.map(({ from, to, tone }) => arrow(dots[from], dots[to], tone)),
      points.map((point, at) => mark(point, dots[at], labels[at], texts[at])),
    ];
    return { height: layout.height, shapes };
  };

const textsOf = (points, room) => points.map((point) => wrapped(titleOf(point), room, { strong: point.strong }));

/** `slack` widens the margins, for the labels of a clump at the edge. */
function roundTheDots(points, arrows, frame, slack) {
  const texts = textsOf(points, Math.min(frame.width / 2.6, 170));
  const widest = Math.max(...texts.map((text) => text.width));
  const tallest = Math.max(...texts.map((text) => text.height));
  const margin = { x: Math.min(widest + 14, frame.width / 7) + slack / 2, y: tallest + 16 + slack };
  const dots = dotsIn(frame, margin, points, arrows);
  const segments = arrows.map(({ from, to }) => [dots[from], dots[to]]);
  const labels = scattered(texts, dots, segments, frame);
  return labels && { height: frame.height, dots, labels, texts };
}

/** For crowds and long names. This always fits. */
function besideTheDots(points, arrows, { width, height: least }) {
  const texts = textsOf(points, Math.min(width / 2, 280));
  const left = width - Math.max(...texts.map((text) => text.width)) - 4;
  const height = Math.max(least, columnHeight(texts));
  const dots = dotsIn({ width: left - 36, height }, { x: 8, y: 16 }, points, arrows);
  return { height, dots, texts, labels: inColumn(texts, dots, left, (height - columnHeight(texts)) / 2 + 3) };
}

function mark(point, dot, { box, leader }, text) {
  const { word, strong, tone = "" } = point;
  const align = clamp(0.5 + (dot.x - centre(box).x) / box.width, 0, 1);
  return svg(
    "a",
    {
      href: link("neighbors", { word }),
      class: `mark ${tone} ${strong ? "strong" : ""}`,
      "aria-label": titleOf(point),
    },
    svg("title", {}, word),
    leader && svg("line", { x1: dot.x, y1: dot.y, x2: leader[1].x, y2: leader[1].y }),
    svg("circle", { cx: dot.x, cy: dot.y, r: strong ? 5.5 : 4 }),
    textAt(text, box.x, box.y, { align }),
  );
}

function arrow(from, to, tone = "") {
  const length = distance(from, to) - 6;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg(
    "g",
    { class: `arrow ${tone}`, transform: `translate(${from.x} ${from.y}) rotate(${degrees})` },
    svg("line", { x2: length - 6 }),
    svg("path", { d: `M${length} 0l-9 -4v8z` }),
  );
}
