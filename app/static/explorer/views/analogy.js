import { post, send, unknownAmong } from "../api.js";
import { wordBox } from "../completion.js";
import { html } from "../dom.js";
import { wordMap } from "../map.js";
import { form, notice, panel, picture, ranking, used } from "../parts.js";

const EXAMPLES = [
  ["man", "king", "woman"],
  ["france", "paris", "sweden"],
  ["good", "better", "small"],
];

export const name = "Analogies";
export const title = ({ a, b, c }) => (a && b && c ? `“${a}” is to “${b}” as “${c}” is to …` : name);

export async function complete(params, signal) {
  if (params.a || params.b || params.c) return {};
  const unknown = await unknownAmong(EXAMPLES.flat(), params.model, signal);
  const [a, b, c] = EXAMPLES.find((words) => !words.some((word) => unknown.has(word))) ?? [];
  return { a, b, c };
}

export const controls = ({ a, b, c, model }) =>
  form(
    "analogy",
    "Solve",
    wordBox("a", "This word", a, model),
    wordBox("b", "is to", b, model),
    wordBox("c", "as this one is to …", c, model),
  );

export async function load({ a, b, c, model }, signal) {
  if (!(a && b && c)) {
    return {
      content: notice(
        "Give three words",
        html("p", {}, "The step from the first to the second is taken again from the third."),
      ),
    };
  }
  const request = post("analogy", { a, b, c, model });
  const answer = await send(request, signal);
  const words = [
    ...[a, b, c].map((word) => used(answer, word)),
    ...answer.results.slice(0, 1).map((result) => result.word),
  ];
  const { points } = await send(post("projection", { words, model: `${answer.model}@${answer.version}` }), signal);
  const marked = points.map((point, at) => ({ ...point, strong: true, tone: at > 1 ? "warm" : "" }));
  const arrows = [
    [0, 1],
    [2, 3, "warm"],
  ].filter(([, to]) => to < points.length);
  const caption = "The more alike the two arrows, the better the analogy holds.";
  const content = html(
    "div",
    { class: "split" },
    panel("Best answers", ranking(answer.results)),
    picture("The two steps", caption, "analogy", wordMap(marked, arrows, 0.5)),
  );
  return { answer, requests: [request], content };
}
