// The bar at the top: the logo, a link to each view, and the choice of model.

import { html } from "../common/dom.js";
import { shortened } from "./models.js";
import { part, replace } from "./page.js";
import { link } from "./route.js";

/** `tabs` are {key, name, model}. */
export function showTabs(tabs, shown) {
  const tab = ({ key, name, model }) =>
    html("a", { id: `to-${key}`, href: link(key, { model }), "aria-current": key === shown && "page" }, name);
  replace("views", tabs.map(tab));
}

export function showModels(live, chosen, choose) {
  const names = new Set([...live.map((model) => model.name), chosen]);
  const option = (name) => html("option", { value: name, selected: name === chosen }, shortened(name));
  replace("model", [...names].map(option));
  part("model").parentElement.hidden = false;
  part("model").onchange = ({ target }) => choose(target.value);
  part("home").href = link("", { model: chosen });
}
