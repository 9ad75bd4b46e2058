// The shell. A view is a module with these, of which the middle three are optional:
//   name, title(params)              for its tab and its heading
//   suits(about)                     whether it can show such a model or collection
//   fits(params)                     whether its query makes sense in another one
//   complete(params, signal, about)  the parameters that were missing
//   controls(params)                 its blank form
//   load(params, signal, about)      its `content`, the `answer` and `requests` behind that, and any better `title`

import { html } from "../common/dom.js";
import { ApiError, versionOf } from "./api.js";
import { showModels, showTabs } from "./bar.js";
import { commands } from "./command.js";
import { showForm } from "./forms.js";
import { about, liveModels, reference, watchModels } from "./models.js";
import { part, replace, showTitle } from "./page.js";
import { problem } from "./problems.js";
import { current, go, isNewVisit, link, rewrite } from "./route.js";
import * as analogy from "./views/analogy.js";
import * as card from "./views/card.js";
import * as compare from "./views/compare.js";
import * as neighbors from "./views/neighbors.js";
import * as predict from "./views/predict.js";
import * as relations from "./views/relations.js";
import * as search from "./views/search.js";

const VIEWS = { neighbors, predict, analogy, relations, compare, search, card };
let visit = new AbortController();
let shownView = null;

/** Show what the URL names. Starting again cancels the last visit, so a slow reply never overwrites a later one. */
async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  if (isNewVisit()) scrollTo(0, 0);
  part("result").ariaBusy = "true";
  part("status").textContent = "Loading…";
  const shown = await load(signal).catch((error) => failed(error, signal));
  if (signal.aborted) return;
  if (shown.title) showTitle(shown.title);
  replace("result", [html("div", { class: "stack" }, shown.content, shown.requests && commands(shown.requests))]);
  part("result").ariaBusy = "false";
  part("status").textContent = shown.answer ? provenance(shown.answer) : "";
}

async function load(signal) {
  const { key, params, chosen, live } = await destination(signal);
  const view = VIEWS[key];
  enter(view);
  showTabs(tabs(chosen, params.model, live), key);
  Object.assign(params, await view.complete?.(params, signal, chosen));
  signal.throwIfAborted();
  rewrite(key, { ...params, version: params.model === chosen.name && chosen.version });
  showTitle(view.title(params));
  showForm(view.controls?.(params), params);
  const shown = await view.load(params, signal, chosen);
  return { ...shown, content: [notLive(chosen, live, key), shown.content] };
}

/** The view and the model that the address means. The view always suits the model. */
async function destination(signal) {
  const route = current();
  const live = await liveModels(signal);
  const wanted = Object.hasOwn(VIEWS, route.view) ? VIEWS[route.view] : null;
  const model = reference(route.params, live) || (live.find((each) => wanted?.suits(each)) ?? live[0]).name;
  showModels(live, model, (name) => switchTo(name, live));
  const chosen = await about(model, live, signal);
  if (wanted?.suits(chosen)) return { key: route.view, params: { ...route.params, model }, chosen, live };
  const key = Object.keys(VIEWS).find((each) => VIEWS[each].suits(chosen));
  return { key, params: { model }, chosen, live };
}

function enter(view) {
  if (view === shownView) return;
  shownView = view;
  showTitle(view?.name ?? "Firth");
  showForm(null);
  replace("result", []);
}

/** A tab for each view that suits some model. It leads to the chosen one if it can. */
function tabs(chosen, model, live) {
  const modelFor = (view) => (view.suits(chosen) ? model : live.find(view.suits)?.name);
  const all = Object.entries(VIEWS).map(([key, view]) => ({ key, name: view.name, model: modelFor(view) }));
  return all.filter((tab) => tab.model);
}

/** Go to another model, and keep the query if it fits there. */
async function switchTo(model, live) {
  const { view, params } = current();
  const carried = { ...params, model, version: null, left: null, right: null };
  const suits = live.some((each) => each.name === model && shownView?.suits(each));
  const fits = suits && (await shownView.fits?.(carried).catch(() => false));
  go(view, fits ? carried : { model });
}

function notLive(chosen, live, key) {
  const now = live.find((each) => each.name === chosen.name);
  if (!now || now.version === chosen.version) return null;
  const href = link(key, { ...current().params, model: now.name, right: null, left: null });
  const message = `This is ${versionOf(chosen)}. The live version is `;
  return html("p", { class: "remark" }, message, html("a", { href }, versionOf(now)), ".");
}

function provenance(answer) {
  const changes = Object.entries(answer.resolved ?? {}).map(([given, used]) => `“${given}” was read as “${used}”.`);
  return [`From ${versionOf(answer)}.`, ...changes, answer.credit].filter(Boolean).join(" ");
}

async function failed(error, signal) {
  if (signal.aborted) return null;
  if (!(error instanceof ApiError)) reportError(error);
  return { content: await problem(error, show, signal) };
}

/** An open page moves on to a new live version, unless its model is pinned. */
function followLive() {
  const { view, params } = current();
  rewrite(view, { ...params, version: null });
  show();
}

addEventListener("hashchange", show);
watchModels(followLive);
show();
