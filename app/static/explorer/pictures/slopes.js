// Two rankings side by side, with a line for each word that both have.

import { svg } from "../../common/dom.js";
import { titleOf } from "../fields.js";
import { clamp } from "./geometry.js";
import { LINE, textAt, wrapped } from "./text.js";

const SCORE_WIDTH = 46;
const ROW_GAP = 12;

/** `columns` are two of {model, results}; `href(word)` is where a word leads. */
export const slopes = (columns, href) => (width) => {
  const gap = clamp(width / 4 - 48, 24, 200);
  const room = (width - gap) / 2;
  const headings = columns.map(({ model }) => wrapped(model, room, { strong: true }));
  const rows = columns.map((_, side) => rowsOf(columns, side, room - SCORE_WIDTH));
  const tops = rowTops(rows, Math.max(...headings.map((heading) => heading.height)) + 20);
  const xs = [room, room + gap];
  const y = (rank) => tops[rank] + LINE / 2;

  /** A text that runs outwards from a column's dots. */
  const outwards = (text, side, inset, top, style) =>
    textAt(text, side ? xs[1] + inset : xs[0] - inset - text.width, top, { align: 1 - side, style });
  const tie = ({ otherRank }, rank) => {
    const d = `M${xs[0]} ${y(rank)}C${width / 2} ${y(rank)} ${width / 2} ${y(otherRank)} ${xs[1]} ${y(otherRank)}`;
    return otherRank >= 0 && svg("path", { class: "tie", d });
  };
  const row = ({ word, title, score, tone, text }, rank, side) => [
    svg(
      "a",
      { href: href(word), class: `mark ${tone}`, "aria-label": title },
      svg("title", {}, word),
      svg("circle", { cx: xs[side], cy: y(rank), r: 4 }),
      outwards(text, side, SCORE_WIDTH, tops[rank]),
    ),
    svg(
      "text",
      { class: "tick", x: xs[side] + (side ? 23 : -23), y: y(rank) + 4, "text-anchor": "middle" },
      score.toFixed(2),
    ),
  ];
  const shapes = [
    headings.map((heading, side) => outwards(heading, side, 0, 4, "heading")),
    rows[0].map(tie),
    rows.map((column, side) => column.map((each, rank) => row(each, rank, side))),
  ];
  return { height: tops.at(-1), shapes };
};

function rowsOf(columns, side, room) {
  return columns[side].results.map(({ word, score, fields }) => {
    const title = titleOf({ word, fields });
    const otherRank = columns[1 - side].results.findIndex((result) => result.word === word);
    const change = side ? { sign: "+\u00a0", tone: "tinted" } : { sign: "−\u00a0", tone: "warm tinted" };
    const { sign, tone } = otherRank < 0 ? change : { sign: "", tone: "plain" };
    return { word, title, score, otherRank, tone, text: wrapped(sign + title, room) };
  });
}

/** Where each rank starts, and then where the last one ends. */
function rowTops(rows, first) {
  const tops = [first];
  for (let rank = 0; rows.some((column) => column[rank]); rank++)
    tops.push(tops[rank] + Math.max(...rows.map((column) => column[rank]?.text.height ?? 0)) + ROW_GAP);
  return tops;
}
