import { post, send, unknownAmong } from "../api.js";
import { html } from "../dom.js";
import { wordMap } from "../map.js";
import { chips, form, notice, picture, used } from "../parts.js";
import { link } from "../route.js";

const EXAMPLES = {
  "country – capital":
    "sweden stockholm;france paris;italy rome;germany berlin;russia moscow;japan tokyo;china beijing;poland warsaw",
  "man – woman": "man woman;king queen;brother sister;uncle aunt;emperor empress;duke duchess;nephew niece",
  "slow – slower – slowest":
    "slow slower slowest;short shorter shortest;strong stronger strongest;fast faster fastest;large larger largest",
  "company – chief": "microsoft gates;apple jobs;ford iacocca;disney eisner;intel moore;oracle ellison;amazon bezos",
  "present – past": "go went;take took;give gave;write wrote;speak spoke;know knew",
};
const MOST_WORDS = 120;

export const name = "Relations";
export const title = () => "One relation, many pairs";

/** A chain a line. Commas or arrows separate words that hold spaces; otherwise spaces do. */
const parse = (text) =>
  text
    .split("\n")
    .map((line) =>
      line
        .split(/[,\t→–]/.test(line) ? /[,\t→–]/ : /\s+/)
        .map((word) => word.trim())
        .filter(Boolean),
    )
    .filter((chain) => chain.length);

const whole = (chains, unknown) => chains.filter((chain) => !chain.some((word) => unknown.has(word)));

async function examples(model, signal) {
  const all = Object.entries(EXAMPLES).map(([label, text]) => [label, parse(text.replaceAll(";", "\n"))]);
  const unknown = await unknownAmong(
    all.flatMap(([, chains]) => chains.flat()),
    model,
    signal,
  );
  const covered = all
    .map(([label, chains]) => [label, whole(chains, unknown)])
    .filter(([, chains]) => chains.length > 2);
  return covered.map(([label, chains]) => [label, chains.map((chain) => chain.join(", ")).join("\n")]);
}

export const complete = async ({ chains, model }, signal) => ({
  chains: chains || (await examples(model, signal))[0]?.[1],
});

export function controls({ chains = "" }) {
  const box = html("textarea", { id: "chains", name: "chains", rows: 4, required: true, spellcheck: "false" }, chains);
  return form(
    "relations",
    "Draw",
    html("div", { class: "field" }, html("label", { for: "chains" }, "Pairs or chains, one a line"), box),
  );
}

export async function load({ chains: text = "", model }, signal) {
  const given = parse(text);
  if (given.flat().length > MOST_WORDS)
    return { content: notice("Too many words", html("p", {}, `A map can show ${MOST_WORDS}.`)) };
  const [offered, unknown] = await Promise.all([examples(model, signal), unknownAmong(given.flat(), model, signal)]);
  const offers =
    offered.length > 0 &&
    chips(
      "Examples",
      offered.map(([label, chains]) => [label, link("relations", { chains })]),
    );
  const missing =
    unknown.size > 0 &&
    html("p", { class: "warning" }, `Not in this model, so their lines are left out: ${[...unknown].join(", ")}.`);
  const chains = whole(given, unknown);
  if (!chains.length) {
    const help = html("p", {}, "Write two or more words on each line, such as a country and its capital.");
    return { content: [offers, missing, notice("Nothing to draw yet", help)] };
  }
  const words = [...new Set(chains.flat())];
  const request = post("projection", { words, model });
  const answer = await send(request, signal);
  const firsts = new Set(chains.map((chain) => chain[0]));
  const points = answer.points.map((point) => ({
    ...point,
    word: used(answer, point.word),
    tone: firsts.has(point.word) ? "" : "warm",
  }));
  const arrows = chains.flatMap((chain) =>
    chain.slice(1).map((word, at) => [words.indexOf(chain[at]), words.indexOf(word), "faint"]),
  );
  const caption = "A relation that the model has learnt shows as lines that run alike.";
  return {
    answer,
    requests: [request],
    content: [offers, missing, picture("Map of the relation", caption, "relations", wordMap(points, arrows))],
  };
}
