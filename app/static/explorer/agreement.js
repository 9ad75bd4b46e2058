// How parallel some steps between words really are. Any plane that follows their mean makes them look so.

import { post, send } from "./api.js";

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const cosine = (a, b) => dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);

/** The mean cosine between steps of one kind, or null if no two are. Each is {from, to, kind}. */
export async function agreement(steps, model, signal) {
  const words = [...new Set(steps.flatMap(({ from, to }) => [from, to]))];
  const { vectors } = await send(post("vectors", { words, unit: true, model }), signal);
  const vectorOf = new Map(words.map((word, at) => [word, vectors[at]]));
  const offsets = steps.map(({ from, to, kind }) => ({
    kind,
    offset: vectorOf.get(to).map((value, at) => value - vectorOf.get(from)[at]),
  }));
  const cosines = offsets.flatMap(({ kind, offset }, at) => {
    const earlier = offsets.slice(0, at).filter((other) => other.kind === kind);
    return earlier.map((other) => cosine(offset, other.offset));
  });
  return cosines.length ? cosines.reduce((sum, value) => sum + value) / cosines.length : null;
}
