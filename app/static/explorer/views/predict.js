import { html } from "../../common/dom.js";
import { get, knowsAll, post, send, unknownAmong, versionOf } from "../api.js";
import { likeliest, readList } from "../chains.js";
import { wordBox } from "../completion.js";
import { exampleWord } from "../examples.js";
import { titleOf } from "../fields.js";
import { form } from "../forms.js";
import { chips, leftOut, panel, quiet } from "../parts.js";
import { ranking } from "../ranking.js";
import { current, link } from "../route.js";

/** The address holds the words one a line, since no word has a line break. */
const listed = (words = "") => words.split("\n").filter(Boolean);
const joined = (words) => [...new Set(words)].join("\n");
const heading = (given) => `What comes with ${given.length === 1 ? `“${given[0]}”` : `these ${given.length}`}`;

export const suits = ({ predicts }) => predicts;
export const name = "Comes with";
export const title = ({ words }) => heading(listed(words));

export const fits = ({ words, model }) => knowsAll(listed(words), model);

export async function complete({ words, model }, signal) {
  return { words: words ? joined(await separated(listed(words), model, signal)) : await exampleWord(model, signal) };
}

/** An entry may be a list, or one name that holds commas or spaces. The model decides. */
async function separated(entries, model, signal) {
  const ways = entries.map(readList);
  if (ways.flat(2).every((reading) => reading.length === 1 && entries.includes(reading[0]))) return entries;
  return likeliest(ways, await unknownAmong(ways.flat(3), model, signal)).flat();
}

export function controls() {
  const add = html("button", { class: "secondary", value: "add" }, "Add");
  const controls = form("predict", "Show", wordBox("item", "Words or items", { submits: false }), ({ item }, button) => ({
    words: joined(button === add ? [...listed(current().params.words), item] : [item]),
  }));
  controls.append(add);
  return controls;
}

export async function load({ words: text, model }, signal) {
  const words = listed(text);
  const request = get("predict", { word: words, k: 16, model });
  const answer = await send(request, signal);
  const known = words.filter((word) => !answer.unknown.includes(word));
  // A projection is the one answer that has the fields of any given words.
  const { points } = await send(post("projection", { words: known, model: versionOf(answer) }), signal);
  const linkTo = (chosen) => link("predict", { words: joined(chosen) });
  const removals = points.map((point) => [`${titleOf(point)} ×`, linkTo(known.filter((word) => word !== point.word))]);
  const results = ranking(answer.results, (word) => linkTo([...known, word]));
  const content = [
    words.length > 1 && chips("Given", removals),
    leftOut(answer.unknown),
    panel(
      "Likeliest first",
      results,
      quiet("Neighbours can replace a word; these stand beside it. Choose one to add it."),
    ),
  ];
  return { answer, requests: [request], content, title: heading(points.map(titleOf)) };
}
