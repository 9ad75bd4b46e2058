// A view's form. It outlives a search, so the caret stays where it was and nothing typed is lost.

import { html } from "../common/dom.js";
import { part, replace } from "./page.js";
import { go } from "./route.js";

let blankForm = null;
/** For each field, the value that the address has for it. */
let addressed = {};

/** A form whose fields become the view's parameters, after passing through `convert`. */
export function form(view, action, fields, convert = (values) => values) {
  function onsubmit(event) {
    event.preventDefault();
    addressed = Object.fromEntries(new FormData(event.target));
    go(view, convert(addressed, event.submitter));
  }
  return html("form", { class: `controls ${view}`, onsubmit }, fields, html("button", { class: "primary" }, action));
}

export const field = (label, control) =>
  html("div", { class: "field" }, html("label", { for: control.id }, label), control);

/** Show a blank form, unless the same one is there. Then fill in the fields whose parameters have changed. */
export function showForm(blank, params = {}) {
  if (blank?.outerHTML !== blankForm) {
    blankForm = blank?.outerHTML;
    addressed = {};
    replace("controls", blank ? [blank] : []);
  }
  for (const control of part("controls").querySelectorAll("[name]")) {
    const value = params[control.name] ?? "";
    if (value !== addressed[control.name]) control.value = value;
    addressed[control.name] = value;
  }
}
