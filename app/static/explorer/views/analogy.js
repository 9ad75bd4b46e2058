import { html } from "../../common/dom.js";
import { knowsAll, post, send, unknownAmong, used, versionOf } from "../api.js";
import { wordBox } from "../completion.js";
import { examplePairs } from "../examples.js";
import { titleOf } from "../fields.js";
import { form } from "../forms.js";
import { notice, panel } from "../parts.js";
import { wordMap } from "../pictures/map.js";
import { picture } from "../pictures/picture.js";
import { ranking } from "../ranking.js";

const EXAMPLES = [
  ["man", "king", "woman"],
  ["france", "paris", "sweden"],
  ["good", "better", "small"],
];
const STEPS = [
  { from: 0, to: 1 },
  { from: 2, to: 3, tone: "warm" },
];
const CAPTION =
  "The axes are the two directions in which these words differ most (PCA). " +
  "The more alike the two arrows, the better the analogy holds.";

export { isModel as suits } from "../models.js";
export const name = "Analogies";
export const title = ({ a, b, c }) => (a && b && c ? `“${a}” is to “${b}” as “${c}” is to …` : name);

export const fits = ({ a, b, c, model }) => knowsAll([a, b, c], model);

export async function complete(params, signal) {
  if (params.a || params.b || params.c) return {};
  const unknown = await unknownAmong(EXAMPLES.flat(), params.model, signal);
  const known = EXAMPLES.find((words) => !words.some((word) => unknown.has(word)));
  const [a, b, c] = known ?? (await examplePairs(2, params.model, signal)).flat();
  return { a, b, c };
}

export const controls = () =>
  form("analogy", "Solve", [
    wordBox("a", "This word", { submits: false }),
    wordBox("b", "is to", { submits: false }),
    wordBox("c", "as this one is to …"),
  ]);

export async function load({ a, b, c, model }, signal) {
  if (!(a && b && c)) {
    const help = html("p", {}, "The step from the first to the second is taken again from the third.");
    return { content: notice("Give three words", help) };
  }
  const request = post("analogy", { a, b, c, model });
  const answer = await send(request, signal);
  const source = versionOf(answer);
  const best = answer.results.slice(0, 1).map((result) => result.word);
  const words = [...[a, b, c].map((word) => used(answer, word)), ...best];
  const { points } = await send(post("projection", { words, model: source }), signal);
  const marked = points.map((point, at) => ({ ...point, strong: true, tone: at > 1 ? "warm" : "" }));
  const arrows = STEPS.filter(({ to }) => to < points.length);
  const content = html(
    "div",
    { class: "split" },
    panel("Best answers", ranking(answer.results)),
    picture({ title: "The two steps", caption: CAPTION, source }, wordMap(marked, arrows, 0.5)),
  );
  const titles = points.map(titleOf);
  return { answer, requests: [request], content, title: title({ a: titles[0], b: titles[1], c: titles[2] }) };
}
