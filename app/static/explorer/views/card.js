import { html, number } from "../../common/dom.js";
import { get, send, versionOf } from "../api.js";
import { isModel } from "../models.js";
import { panel, quiet, table, terms } from "../parts.js";
import { curve } from "../pictures/curve.js";
import { picture } from "../pictures/picture.js";
import { link } from "../route.js";

const METHODS = { glove: "GloVe", lsa: "LSA" };
const POOLINGS = {
  sif: "sif: unit vectors, frequent words weighing less",
  idf: "idf: vectors weighted by log(1 + count) × idf",
};
const MEASURES = {
  analogy: "Share of analogies solved",
  similarity: "Spearman’s correlation with the ratings",
  related: "Share of expected words in the top ten",
  classification: "Share of texts labelled rightly",
};

export const suits = () => true;
export const name = "Model card";
export const title = ({ model }) => `About ${model}`;

export async function load({ model }, signal) {
  const request = get(`models/${encodeURIComponent(model)}`);
  const card = await send(request, signal);
  const made = [card.teacher && teacher(card.teacher), settings(card), reading(card)];
  const held = [isModel(card) && [loss(card), scores(card)], fields(card), versions(card)];
  const columns = [made, held].map((panels) => html("div", { class: "stack" }, panels));
  const origin = isModel(card) ? card.update && lineage(card) : indexing(card);
  const content = [
    isModel(card) ? modelFacts(card) : collectionFacts(card),
    origin,
    html("div", { class: "split" }, columns),
  ];
  return { answer: card, requests: [request], content };
}

const cardLink = (model) => html("a", { href: link("card", { model }) }, model);

function written(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return [value].flat().join(", ") || null;
}

const modelFacts = ({ method, words, dimensions, corpus, update }) =>
  terms("facts", {
    Method: METHODS[method] ?? method,
    Words: number(words),
    Dimensions: number(dimensions),
    [update ? "Tokens in this update" : "Tokens read"]: corpus.tokens ? number(corpus.tokens) : "not known",
  });

const collectionFacts = ({ documents, passages, dimensions, corpus }) =>
  terms("facts", {
    Documents: number(documents),
    Passages: number(passages),
    Dimensions: number(dimensions),
    "Tokens read": number(corpus.tokens),
  });

function indexing({ indexed_with: model, method }) {
  const source = model ? cardLink(model) : "an unpublished model";
  const rest = ` (${METHODS[method] ?? method}). It holds its own copy of that model.`;
  return html("p", { class: "remark" }, "A collection of documents, indexed with ", source, rest);
}

function lineage({ parent, update }) {
  const effect = update.continued ? "Training went on from its vectors" : "Its vectors were kept";
  const origin = ["An update of ", parent ? cardLink(parent) : "an unpublished model"];
  return html("p", { class: "remark" }, origin, `. ${effect}. New words: ${number(update.new_words)}.`);
}

function teacher({ name, revision, licence, file, trust, tokens, overruled }) {
  const details = terms("terms", {
    name,
    revision: revision ?? "not known",
    licence: licence ?? "not known",
    file,
    trust: `${Math.round(trust * 100)}%`,
    "tokens read": number(tokens),
    "words overruled": number(overruled),
  });
  const meaning = trust
    ? "Trust is its share of a teacher’s usual weight. Overruled words take their meaning from the corpus."
    : "It disagreed with the corpus, so it was set aside.";
  return panel("Teacher", details, quiet(meaning));
}

function settings(card) {
  const all = { ...card.settings, dtype: card.dtype, aligned_to: card.alignment?.target };
  const named = Object.entries(all).map(([key, value]) => [key.replaceAll("_", " "), written(value)]);
  return panel("Settings", terms("terms", Object.fromEntries(named)));
}

function reading({ tokenizer, pooling }) {
  const details = terms("terms", {
    tokenizer: tokenizer.kind,
    "keep case": written(tokenizer.keep_case || tokenizer.kind === "whitespace"),
    "token pattern": tokenizer.pattern,
    pooling: POOLINGS[pooling] ?? pooling,
  });
  return panel("How it reads a text", details);
}

function loss(card) {
  if (!card.loss.length) return panel("Loss by epoch", quiet("This version recorded no loss."));
  const caption = `Across: the epochs${card.update ? " of this update" : ""}. Up: the mean loss in each.`;
  return picture({ title: "Loss by epoch", caption, source: versionOf(card) }, curve(card.loss));
}

function scores(card) {
  if (!card.scores.length) return panel("Scores", quiet("None were recorded. Train with --evaluate FILE."));
  const rows = card.scores.map(({ file, task, score, covered, total }) => [
    [file, quiet(MEASURES[task] ?? task)],
    score?.toFixed(3) ?? "none",
    `${number(covered)} of ${number(total)}`,
  ]);
  return panel("Scores", table(["Test", "Score", "Covered"], rows));
}

function fields(card) {
  const kinds = Object.entries(card.fields ?? {});
  return kinds.length > 0 && panel("Fields", table(["Field", "Holds"], kinds));
}

function versions(card) {
  const row = ({ version, parent, words, documents, created }) => [
    [
      cardLink(`${card.name}@${version}`),
      version === card.live && html("span", { class: "tag" }, "live"),
      parent && quiet(`An update of ${parent}`),
    ],
    number(documents ?? words),
    created.slice(0, 10),
  ];
  return panel(
    "Versions",
    table(["Version", isModel(card) ? "Words" : "Documents", "Published"], card.versions.toReversed().map(row)),
  );
}
