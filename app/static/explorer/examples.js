// Something to start from, in any model.

import { get, knowsAll, post, send } from "./api.js";

/** Up to `count` words that are frequent, but not among the commonest. */
async function frequentWords(count, model, signal) {
  const { words, total } = await send(get("vocabulary", { limit: 300, model }), signal);
  const from = Math.max(0, Math.min(words.length - count, Math.floor(total / 20)));
  return words.slice(from, from + count).map(({ word }) => word);
}

/** Frequent words, each with its nearest neighbour. No word comes twice. */
export async function examplePairs(count, model, signal) {
  const words = await frequentWords(4 * count, model, signal);
  const { items } = await send(post("neighbors", { words, k: 1, model }), signal);
  const pairs = [];
  for (const [at, item] of items.entries()) {
    const pair = [words[at], item?.results[0]?.word];
    if (pair[1] && !pairs.flat().some((word) => pair.includes(word))) pairs.push(pair);
  }
  return pairs.slice(0, count);
}

export async function exampleWord(model, signal) {
  if (await knowsAll(["sweden"], model, signal)) return "sweden";
  const [pair] = await examplePairs(1, model, signal);
  return (pair ?? (await frequentWords(1, model, signal)))[0];
}
