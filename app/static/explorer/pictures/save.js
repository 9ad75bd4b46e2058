// Download a picture as a file that needs no style sheet, and that says what it shows.

import { html, svg } from "../../common/dom.js";
import { part } from "../page.js";
import { textAt, wrapped } from "./text.js";

const PADDING = 16;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "paint-order"];
const STYLES = [...PAINT, "font-family", "font-size", "font-weight"];
const NOT_IN_XML = /[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g;

export function save(drawing, { title, caption, source }) {
  const subject = part("title").textContent;
  const sheet = captioned(drawing, subject, `${title}, from ${source}. ${caption}`);
  const file = new XMLSerializer().serializeToString(selfContained(sheet, drawing.closest(".panel")));
  const href = URL.createObjectURL(new Blob([file.replace(NOT_IN_XML, "\ufffd")], { type: "image/svg+xml" }));
  html("a", { href, download: `firth-${slug(subject)}-${slug(source)}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const slug = (text) => (text.toLowerCase().match(/[\p{L}\p{N}@]+/gu) ?? []).join("-").slice(0, 60);

/** A copy of the drawing, between a heading and a caption. */
function captioned(drawing, subject, caption) {
  const { width, height } = drawing.viewBox.baseVal;
  const head = wrapped(subject, width, { strong: true });
  const foot = wrapped(caption, width, { mostLines: Infinity });
  const top = head.height + 2 * PADDING;
  const bottom = top + height + PADDING;
  const size = { width: width + 2 * PADDING, height: bottom + foot.height + PADDING };
  return svg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    svg("rect", { ...size, class: "paper" }),
    textAt(head, PADDING, PADDING, { style: "heading" }),
    svg("g", { transform: `translate(${PADDING} ${top})` }, [...drawing.cloneNode(true).children]),
    textAt(foot, PADDING, bottom, { style: "tick" }),
  );
}

/** Write the page's styles onto each shape. They can be read only while it is in the page. */
function selfContained(sheet, panel) {
  panel.append(sheet);
  for (const shape of sheet.querySelectorAll("*")) {
    const style = getComputedStyle(shape);
    for (const property of STYLES) shape.setAttribute(property, style.getPropertyValue(property));
    shape.removeAttribute("href");
  }
  sheet.remove();
  return sheet;
}
