import { get, post, send } from "../api.js";
import { wordBox } from "../completion.js";
import { html } from "../dom.js";
import { wordMap } from "../map.js";
import { exampleWord, form, panel, picture, ranking, used } from "../parts.js";

export const name = "Neighbours";
export const title = ({ word }) => (word ? `Words near “${word}”` : name);

export const complete = async ({ word, model }, signal) => ({ word: word || (await exampleWord(model, signal)) });

export const controls = ({ word, model }) => form("neighbors", "Search", wordBox("word", "Word", word, model));

export async function load({ word, model }, signal) {
  const request = get("neighbors", { word, k: 16, model });
  const answer = await send(request, signal);
  const words = [used(answer, word), ...answer.results.map((result) => result.word)];
  const { points } = await send(post("projection", { words, model: `${answer.model}@${answer.version}` }), signal);
  Object.assign(points[0], { strong: true, tone: "warm" });
  const caption = "The two directions in which these words differ most. Choose a word to move to it.";
  const content = html(
    "div",
    { class: "split" },
    panel("Nearest by cosine", ranking(answer.results)),
    picture("Map of the neighbourhood", caption, "neighbours", wordMap(points)),
  );
  return { answer, requests: [request], content };
}
