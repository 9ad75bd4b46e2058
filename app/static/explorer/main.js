// The shell. A view has a `name` and a `title`, fills in missing parameters (`complete`), and makes
// its form (`controls`) and its answer (`load`).

import { ApiError, curl, get, send } from "./api.js";
import { html } from "./dom.js";
import { chips, notice } from "./parts.js";
import { current, go, link } from "./route.js";
import * as analogy from "./views/analogy.js";
import * as card from "./views/card.js";
import * as compare from "./views/compare.js";
import * as neighbors from "./views/neighbors.js";
import * as relations from "./views/relations.js";

const VIEWS = { neighbors, analogy, relations, compare, card };
const part = (id) => document.getElementById(id);
let visit = new AbortController();
let formFor = null;

/** Show what the URL names. Starting again cancels the last visit, so a slow reply never overwrites a later one. */
async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const route = current();
  const key = Object.hasOwn(VIEWS, route.view) ? route.view : "neighbors";
  const [view, params] = [VIEWS[key], route.params];
  const links = Object.entries(VIEWS).map(([each, { name }]) =>
    html("a", { id: `to-${each}`, href: link(each), "aria-current": each === key && "page" }, name),
  );
  keepingFocus(() => part("views").replaceChildren(...links));
  if (formFor !== key) for (const id of ["controls", "result"]) part(id).replaceChildren();
  part("title").textContent = formFor === key ? part("title").textContent : view.name;
  formFor = key;
  part("result").ariaBusy = "true";
  part("status").textContent = "Loading…";
  let shown;
  try {
    const { models } = await send(get("models"), signal);
    if (!models.length)
      throw new ApiError({ code: "not_ready", message: "Train or import a model, and it will appear here." });
    showModels(models, params.model, key);
    Object.assign(params, await view.complete(params, signal, models));
    signal.throwIfAborted();
    history.replaceState(null, "", link(key, params));
    document.title = `${(part("title").textContent = view.title(params))} · Firth`;
    keepingFocus(() => part("controls").replaceChildren(view.controls(params)));
    shown = await view.load(params, signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof ApiError)) reportError(error);
    shown = { content: problem(error, key, params) };
  }
  if (signal.aborted) return;
  const content = [shown.content, shown.requests && commands(shown.requests)];
  keepingFocus(() => part("result").replaceChildren(html("div", { class: "stack" }, content)));
  part("result").ariaBusy = "false";
  part("status").textContent = shown.answer ? provenance(shown.answer) : "";
}

function keepingFocus(change) {
  const focused = document.activeElement;
  change();
  if (!focused.isConnected) (part(focused.id) ?? part("title")).focus({ preventScroll: true });
}

function showModels(models, chosen, key) {
  const names = [...new Set([...models.map((model) => model.name), chosen].filter(Boolean))];
  const selected = chosen ?? models.find((model) => model.default)?.name;
  part("model").replaceChildren(...names.map((name) => html("option", { selected: name === selected }, name)));
  part("model").parentElement.hidden = false;
  part("model").onchange = ({ target }) =>
    go(key, { ...current().params, model: target.value, left: null, right: null });
}

function provenance({ model, version, resolved = {}, credit }) {
  const changes = Object.entries(resolved).map(([given, used]) => `“${given}” was read as “${used}”.`);
  return [`From ${model}@${version}.`, ...changes, credit].filter(Boolean).join(" ");
}

function problem(error, key, params) {
  if (error.code === "unknown_word") {
    const swapped = (word, better) =>
      Object.fromEntries(
        Object.entries(params).map(([name, value]) => [name, value === word && name !== "model" ? better : value]),
      );
    return Object.entries(error.suggestions).map(([word, found]) =>
      notice(
        `“${word}” is not in this model`,
        found.length
          ? chips(
              "Did you mean",
              found.map((better) => [better, link(key, swapped(word, better))]),
            )
          : html("p", {}, "Nothing is spelt like it either."),
      ),
    );
  }
  const title =
    { not_ready: "No model is live yet", unknown_model: "No such model" }[error.code] ?? "That did not work";
  const retry = html("button", { type: "button", onclick: show }, "Try again");
  return notice(title, html("p", {}, error.message), retry);
}

function commands(requests) {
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

addEventListener("hashchange", show);
show();
