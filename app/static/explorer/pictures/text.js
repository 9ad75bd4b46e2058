// Text in a picture. SVG does not wrap it, so this does.

import { svg } from "../../common/dom.js";

export const LINE = 17;
const ruler = document.createElement("canvas").getContext("2d");
const widthOf = (text) => ruler.measureText(text).width;

/** A text as lines of at most `room` pixels. A very long one loses its middle, since variants differ at the end. */
export function wrapped(text, room, { strong = false, mostLines = 6 } = {}) {
  ruler.font = `${strong ? "700 15px" : "400 13.5px"} ${getComputedStyle(document.body).fontFamily}`;
  const words = text.split(/(?<=[ _/-])/);
  const pieces = words.flatMap((word) => (widthOf(word) > room ? [...word] : word));
  const texts = [""];
  for (const piece of pieces) {
    if (texts.at(-1) && widthOf(texts.at(-1) + piece) > room) texts.push("");
    texts[texts.length - 1] += piece;
  }
  if (texts.length > mostLines) texts.splice(mostLines - 3, texts.length - mostLines + 1, "…");
  const lines = texts.map((line) => ({ text: line, width: widthOf(line) }));
  return { lines, width: Math.max(...lines.map((line) => line.width)), height: lines.length * LINE };
}

/** Wrapped text with its top left corner at (x, y). `align` is from 0, flush left, to 1, flush right. */
export function textAt({ lines, width }, x, y, { align = 0, style } = {}) {
  const span = (line, at) => svg("tspan", { x: x + (width - line.width) * align, y: y + at * LINE + 13 }, line.text);
  return svg("text", { class: style }, lines.map(span));
}
