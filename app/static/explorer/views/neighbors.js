import { html } from "../../common/dom.js";
import { get, knowsAll, post, send, used, versionOf } from "../api.js";
import { wordBox } from "../completion.js";
import { exampleWord } from "../examples.js";
import { details, titleOf } from "../fields.js";
import { form } from "../forms.js";
import { panel } from "../parts.js";
import { wordMap } from "../pictures/map.js";
import { picture } from "../pictures/picture.js";
import { ranking } from "../ranking.js";

const CAPTION =
  "The axes are the two directions in which these words differ most (PCA). Dots that would touch are parted.";

export { isModel as suits } from "../models.js";
export const name = "Neighbours";
export const title = ({ word }) => `Words near “${word}”`;

export const fits = ({ word, model }) => knowsAll([word], model);

export const complete = async ({ word, model }, signal) => ({ word: word || (await exampleWord(model, signal)) });

export const controls = () => form("neighbors", "Search", wordBox("word", "Word"));

export async function load({ word, model }, signal) {
  const request = get("neighbors", { word, k: 16, model });
  const answer = await send(request, signal);
  const source = versionOf(answer);
  const words = [used(answer, word), ...answer.results.map((result) => result.word)];
  const { points } = await send(post("projection", { words, model: source }), signal);
  Object.assign(points[0], { strong: true, tone: "warm" });
  const content = html(
    "div",
    { class: "split" },
    panel("Nearest by cosine", ranking(answer.results)),
    picture({ title: "Map of the neighbourhood", caption: CAPTION, source }, wordMap(points)),
  );
  return {
    answer,
    requests: [request],
    content: [details(answer.fields), content],
    title: title({ word: titleOf(answer) }),
  };
}
