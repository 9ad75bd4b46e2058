import { get, send, unknownAmong } from "../api.js";
import { wordBox } from "../completion.js";
import { html, svg } from "../dom.js";
import { fitted } from "../map.js";
import { exampleWord, form, picture } from "../parts.js";
import { link } from "../route.js";

const ROW = 29;
let versions = [];

export const name = "Compare";
export const title = ({ word }) => (word ? `“${word}” in two models` : name);

export async function complete({ word, model, left, right }, signal, models) {
  const cards = await Promise.all(models.map(({ name }) => send(get(`models/${name}`), signal)));
  versions = cards.flatMap((card) => card.versions.map(({ version }) => `${card.name}@${version}`));
  const chosen = models.find((each) => (model ? each.name === model.split("@")[0] : each.default)) ?? models[0];
  right ||= model?.includes("@") ? model : `${chosen.name}@${chosen.version}`;
  left ||= versions[versions.indexOf(right) - 1] ?? versions.find((version) => version !== right) ?? right;
  return { word: word || (await exampleWord(right, signal)), left, right };
}

export function controls({ word, left, right }) {
  const picker = (name, label, value) => {
    const options = [...new Set([...versions, value])].map((version) =>
      html("option", { selected: version === value }, version),
    );
    return html(
      "div",
      { class: "field" },
      html("label", { for: name }, label),
      html("select", { id: name, name }, options),
    );
  };
  return form(
    "compare",
    "Compare",
    wordBox("word", "Word", word, right),
    picker("left", "Before", left),
    picker("right", "After", right),
  );
}

export async function load({ word, left, right }, signal) {
  const requests = [left, right].map((model) => get("neighbors", { word, k: 15, model }));
  const lacks = await Promise.all(
    [left, right].map(async (model) => (await unknownAmong([word], model, signal)).size > 0),
  );
  // If both sides lack the word, asking anyway brings its suggestions.
  const answers = requests.map((request, side) =>
    lacks[side] && !lacks[1 - side] ? { results: [] } : send(request, signal),
  );
  const [before, after] = (await Promise.all(answers)).map((answer) => answer.results);
  const kept = after.filter(({ word }) => before.some((old) => old.word === word)).length;
  const remark = lacks.includes(true)
    ? `“${word}” is not in ${lacks[0] ? left : right}.`
    : left === right && "Both sides show one version. Publish another to see what changes.";
  const columns = [
    { model: left, results: before },
    { model: right, results: after },
  ];
  const heading = `${kept} of ${Math.max(before.length, after.length)} neighbours are shared`;
  const caption = "Lines join the words on both sides. − is only before, + only after.";
  return {
    requests,
    content: [remark && html("p", { class: "warning" }, remark), picture(heading, caption, "compare", slopes(columns))],
  };
}

const slopes = (columns) => (width) => {
  const gap = Math.min(width * 0.16, 200);
  const y = (rank) => 52 + rank * ROW;
  const shapes = columns.map(({ model, results }, side) => {
    const outward = side ? 1 : -1;
    const x = width / 2 + (outward * gap) / 2;
    const anchor = side ? "start" : "end";
    const room = Math.min((width - gap) / 2, 220);
    const rows = results.map(({ word, score }, rank) => {
      const other = columns[1 - side].results.findIndex((result) => result.word === word);
      const [sign, tone] = other >= 0 ? ["", "plain"] : side ? ["+ ", "tinted"] : ["− ", "warm tinted"];
      const curve = `M${x} ${y(rank)}C${width / 2} ${y(rank)} ${width / 2} ${y(other)} ${x + gap} ${y(other)}`;
      return [
        !side && other >= 0 && svg("path", { class: "tie", d: curve }),
        svg(
          "a",
          { href: link("compare", { word, left: columns[0].model, right: columns[1].model }), class: `mark ${tone}` },
          svg("circle", { cx: x, cy: y(rank), r: 4 }),
          svg(
            "text",
            { x: x + outward * 46, y: y(rank) + 4.5, "text-anchor": anchor },
            fitted(sign + word, room - 48).text,
          ),
          svg("title", {}, word),
        ),
        svg("text", { class: "tick", x: x + outward * 11, y: y(rank) + 4, "text-anchor": anchor }, score.toFixed(2)),
      ];
    });
    return [
      svg(
        "text",
        { class: "heading", x: x - outward * 4, y: 20, "text-anchor": anchor },
        fitted(model, room, true).text,
      ),
      rows,
    ];
  });
  return { height: y(Math.max(...columns.map(({ results }) => results.length))), shapes };
};
