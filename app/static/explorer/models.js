// Which models the server has, and which one an address means.

import { ApiError, get, send, versionOf } from "./api.js";

const POLL_MILLISECONDS = 2000;
let lastSeen = null;

const summary = (models) => String(models.map((model) => [versionOf(model), model.default]));

/** The live versions, the default first. */
export async function liveModels(signal) {
  const { models } = await send(get("models"), signal);
  lastSeen = summary(models);
  if (!models.length)
    throw new ApiError({ code: "not_ready", message: "Train or import a model, and it will appear here." });
  return models.toSorted((a, b) => b.default - a.default);
}

/** Call `changed` whenever the live versions are no longer those that `liveModels` gave. */
export function watchModels(changed) {
  async function look() {
    const isIdle = document.hidden || lastSeen === null;
    const answer = isIdle ? null : await send(get("models"), undefined, { mayAsk: false }).catch(() => null);
    if (answer && summary(answer.models) !== lastSeen) changed();
    watchModels(changed);
  }
  setTimeout(look, POLL_MILLISECONDS);
}

/** A shared address names a version. While that is live it follows the name, and after that it stays pinned. */
export function reference({ model, version }, live) {
  const isLive = live.some((each) => versionOf(each) === `${model}@${version}`);
  return model && version && !model.includes("@") && !isLive ? `${model}@${version}` : model;
}

/** What is known about `NAME` or `NAME@N`. */
export const about = async (model, live, signal) =>
  live.find((each) => each.name === model) ?? send(get(`models/${encodeURIComponent(model)}`), signal);

export const isModel = ({ kind }) => kind !== "collection";

/** A name that fits in a drop-down list. It loses its middle, and so keeps its number. */
export const shortened = (name) => (name.length > 30 ? `${name.slice(0, 12)}…${name.slice(-17)}` : name);
