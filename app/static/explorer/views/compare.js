import { html } from "../../common/dom.js";
import { get, knowsAll, send, versionOf } from "../api.js";
import { wordBox } from "../completion.js";
import { exampleWord } from "../examples.js";
import { titleOf } from "../fields.js";
import { field, form } from "../forms.js";
import { isModel, shortened } from "../models.js";
import { picture } from "../pictures/picture.js";
import { slopes } from "../pictures/slopes.js";
import { link } from "../route.js";

const CAPTION =
  "The nearest is at the top, with its cosine. Lines join the words on both sides. − is only before, + only after.";
let versions = [];

export const suits = isModel;
export const name = "Compare";
export const title = ({ word }) => `“${word}” in two models`;

export const fits = ({ word, model }) => knowsAll([word], model);

export async function complete({ word, left, right }, signal, chosen) {
  const stored = await send(get("versions"), signal).catch(() => ({ versions: [chosen] }));
  versions = stored.versions.filter(isModel);
  right ||= versionOf(chosen);
  left ||= before(right);
  return { word: word || (await exampleWord(right, signal)), left, right };
}

/** A version's parent, or else the nearest version of its own name: after a rollback to the first, a later one. */
function before(label) {
  const own = versions.find((each) => versionOf(each) === label);
  const siblings = versions.filter((each) => each.name === own?.name && each !== own);
  const parent = versions.find((each) => versionOf(each) === own?.parent);
  const found = parent ?? siblings.findLast((each) => each.version < own.version) ?? siblings[0];
  return found ? versionOf(found) : label;
}

export function controls({ left, right }) {
  const labels = [...new Set([...versions.map(versionOf), left, right])];
  const option = (label) => html("option", { value: label, title: label }, shortened(label));
  const picker = (name) => html("select", { id: name, name }, labels.map(option));
  const fields = [wordBox("word", "Word"), field("Before", picker("left")), field("After", picker("right"))];
  return form("compare", "Compare", fields);
}

export async function load({ word, left, right }, signal) {
  const models = [left, right];
  const requests = models.map((model) => get("neighbors", { word, k: 15, model }));
  const knows = await Promise.all(models.map((model) => knowsAll([word], model, signal)));
  // If both sides lack the word, asking anyway brings its suggestions.
  const answers = requests.map((request, side) =>
    !knows[side] && knows[1 - side] ? { word, results: [] } : send(request, signal),
  );
  const columns = (await Promise.all(answers)).map((answer, side) => ({ ...answer, model: models[side] }));
  const remark = knows.includes(false)
    ? `“${word}” is not in ${knows[0] ? right : left}.`
    : left === right && "Both sides show one version. Choose or publish another to see what changes.";
  const about = { title: heading(...columns), caption: CAPTION, source: `${left} and ${right}` };
  const draw = slopes(columns, (word) => link("compare", { word, left, right }));
  const content = [remark && html("p", { class: "warning" }, remark), picture(about, draw)];
  return {
    requests,
    content,
    title: title({ word: titleOf(columns.findLast((column) => column.fields) ?? { word }) }),
  };
}

function heading({ results: before }, { results: after }) {
  const kept = after.filter(({ word }) => before.some((old) => old.word === word));
  return `${kept.length} of ${Math.max(before.length, after.length)} neighbours are shared`;
}
