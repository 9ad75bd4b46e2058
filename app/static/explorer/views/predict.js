import { html } from "../../common/dom.js";
import { get, knowsAll, post, send, versionOf } from "../api.js";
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

export const complete = async ({ words, model }, signal) => ({ words: words || (await exampleWord(model, signal)) });

export function controls() {
  const add = html("button", { class: "secondary", value: "add" }, "Add");
  const controls = form("predict", "Show", wordBox("item", "Word or item", { submits: false }), ({ item }, button) => ({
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
