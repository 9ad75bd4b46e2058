import { html } from "../../common/dom.js";
import { agreement } from "../agreement.js";
import { ApiError, post, send, unknownAmong, used, versionOf } from "../api.js";
import { likeliest, readLines, written } from "../chains.js";
import { examplePairs } from "../examples.js";
import { field, form } from "../forms.js";
import { chips, leftOut, notice } from "../parts.js";
import { wordMap } from "../pictures/map.js";
import { picture } from "../pictures/picture.js";
import { link } from "../route.js";

const EXAMPLES = {
  "country – capital":
    "sweden stockholm;france paris;italy rome;germany berlin;russia moscow;japan tokyo;china beijing;poland warsaw",
  "male – female": "man woman;king queen;brother sister;uncle aunt;emperor empress;duke duchess;nephew niece",
  "adjective – comparative – superlative":
    "slow slower slowest;short shorter shortest;strong stronger strongest;fast faster fastest;large larger largest",
  "company – chief": "microsoft gates;apple jobs;ford iacocca;disney eisner;intel moore;oracle ellison;amazon bezos",
  "present – past": "go went;take took;give gave;write wrote;speak spoke;know knew",
};
const MOST_WORDS = 120;
const MOST_LOOKED_UP = 2048;
const AXES = "Across: the mean direction of the arrows. Up: the direction in which the words otherwise differ most.";
const PLAIN_AXES = "The axes are the two directions in which these words differ most (PCA).";

export { isModel as suits } from "../models.js";
export const name = "Relations";
export const title = () => "One relation, many pairs";

export async function fits({ chains: text = "", model }) {
  const { chains, unknown } = await read(text, model);
  return stepsOf(chains, unknown).length > 0;
}

export const complete = async ({ chains, model }, signal) => ({
  chains: chains || (await examples(model, signal))[0]?.text,
});

export function controls() {
  const box = html("textarea", { id: "chains", name: "chains", rows: 4, required: true, spellcheck: "false" });
  return form("relations", "Draw", field("Pairs or chains, one a line", box));
}

export async function load({ chains: text = "", model }, signal) {
  const [offered, { chains, unknown }] = await Promise.all([examples(model, signal), read(text, model, signal)]);
  const links = offered.map(({ name, text }) => [name, link("relations", { chains: text })]);
  const missing = [...new Set(chains.flat())].filter((word) => unknown.has(word));
  const preface = [links.length > 0 && chips("Examples", links), leftOut(missing)];
  const words = [...new Set(chains.flat())].filter((word) => !unknown.has(word));
  if (!words.length) {
    const help = html("p", {}, "Write two or more words on each line, such as a country and its capital.");
    return { content: [preface, notice("Nothing to draw yet", help)] };
  }
  const steps = stepsOf(chains, unknown);
  const request = post("projection", { words, pairs: steps.map(({ from, to }) => [from, to]), model });
  const answer = await send(request, signal);
  const source = versionOf(answer);
  const about = {
    title: "Map of the relation",
    caption: caption(steps, await agreement(steps, source, signal)),
    source,
  };
  return { answer, requests: [request], content: [preface, picture(about, mapOf(answer, chains, steps))] };
}

async function read(text, model, signal) {
  const tooMany = new ApiError({ code: "too_many", message: `A map can show ${MOST_WORDS} words.` });
  const lines = readLines(text);
  const candidates = new Set(lines.flat(3));
  if (candidates.size > MOST_LOOKED_UP) throw tooMany;
  const unknown = await unknownAmong(candidates, model, signal);
  const chains = likeliest(lines, unknown);
  if (new Set(chains.flat()).size > MOST_WORDS) throw tooMany;
  return { chains, unknown };
}

/** From each known word of a chain to the next known one. Steps of one `kind` join the same places in their chains. */
function stepsOf(chains, unknown) {
  const steps = chains.flatMap((chain) => {
    const known = [...chain.keys()].filter((at) => !unknown.has(chain[at]));
    return known
      .slice(1)
      .map((to, step) => ({ from: chain[known[step]], to: chain[to], kind: `${known[step]}-${to}` }));
  });
  return steps.filter(({ from, to }) => from !== to);
}

/** The examples that the model has enough of, each as a name and a text. */
async function examples(model, signal) {
  const chainsIn = (text) => text.split(";").map((chain) => chain.split(" "));
  const unknown = await unknownAmong(Object.values(EXAMPLES).flatMap(chainsIn).flat(), model, signal);
  const isWhole = (chain) => !chain.some((word) => unknown.has(word));
  const all = Object.entries(EXAMPLES).map(([name, text]) => ({ name, chains: chainsIn(text).filter(isWhole) }));
  const covered = all.filter(({ chains }) => chains.length > 2);
  if (!covered.length) covered.push({ name: "word – nearest word", chains: await examplePairs(4, model, signal) });
  return covered.map(({ name, chains }) => ({ name, text: written(chains) })).filter(({ text }) => text);
}

function caption(steps, cosine) {
  if (!steps.length) return PLAIN_AXES;
  if (cosine === null) return AXES;
  const figure = `In the model itself their mean cosine is ${cosine.toFixed(2)}: 1 is parallel, and 0 unrelated.`;
  return `${AXES} This plane favours the arrows. ${figure}`;
}

function mapOf(answer, chains, steps) {
  const firsts = new Set(chains.map((chain) => chain[0]));
  const placeOf = (word) => answer.points.findIndex((point) => point.word === word);
  const points = answer.points.map((point) => ({
    ...point,
    word: used(answer, point.word),
    tone: firsts.has(point.word) ? "" : "warm",
  }));
  const arrows = steps.map(({ from, to }) => ({ from: placeOf(from), to: placeOf(to), tone: "faint" }));
  return wordMap(points, arrows);
}
