// A view's requests, as commands for a terminal.

import { html } from "../common/dom.js";
import { curl } from "./api.js";

export function commands(requests) {
  const code = html("code", {}, requests.map(curl).join("\n"));
  async function copy({ target }) {
    getSelection().selectAllChildren(code);
    const copied = await navigator.clipboard?.writeText(code.textContent).then(
      () => true,
      () => false,
    );
    target.textContent = copied ? "Copied" : "Selected";
  }
  const button = html("button", { type: "button", onclick: copy }, "Copy");
  return html("section", { class: "command", "aria-label": "The same from a terminal" }, html("pre", {}, code), button);
}
