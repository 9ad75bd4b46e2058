// Read pairs and chains of words, one a line, however they are separated.
//
// A name may itself hold spaces, commas or dashes. So a line is split in every way, and the model decides.

const SEPARATORS = ["\\t", "[-=]+>|[→⇒]", "\\s[-–—]+\\s", ";", "\\|", "=", ":+", ",\\s", ",", "[-–—]"];
const BETWEEN_CHAINS = /;|::/;
const IN_LISTS = ["[;|\\t]", ",\\s", ",", "\\s"];
const QUOTED = '["“]((?:[^"”]|"")*)["”] *';

function split(line, separator) {
  const cell = new RegExp(`\\s*(?:${QUOTED}|(.*?))(?:${separator}|$)`, "g");
  const cells = [...line.matchAll(cell)].map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain);
  return cells.map((word) => word.trim()).filter(Boolean);
}

const isSeparator = (word) => /^[-–—=>→⇒;:,|]+$/.test(word);
const SPLITS = [
  ...SEPARATORS.map((separator) => (line) => split(line, separator)),
  (line) => split(line, "\\s").filter((word) => !isSeparator(word)),
];

/** Each way to read a line, as a list of chains. The likelier come first. */
function readings(line) {
  const parts = line.split(BETWEEN_CHAINS).filter((part) => part.trim());
  const ways = SPLITS.flatMap((how) => [parts.map(how), [how(line)]]);
  const joining = ways.filter((chains) => chains.length && chains.every((chain) => chain.length > 1));
  return [...joining, [split(line, "$")]];
}

/** For each line of a text, the ways to read it. */
export const readLines = (text) =>
  text
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .map(readings);

/** The chains of the first reading of each line that has the greatest share of known words. */
export function likeliest(lines, unknown) {
  const share = (words) => words.filter((word) => !unknown.has(word)).length / words.length;
  const better = (best, next) => (share(next.flat()) > share(best.flat()) ? next : best);
  return lines.flatMap((ways) => ways.reduce(better));
}

/** The ways to read a list of names: first as one name, and then split at each mark that lists use. */
export const readList = (line) => [[[line]], ...IN_LISTS.map((separator) => [split(line, separator)])];

export const written = (chains) => chains.map((chain) => chain.join(" → ")).join("\n");
