import { get, send } from "../api.js";
import { html, number, svg } from "../dom.js";
import { panel, picture } from "../parts.js";
import { link } from "../route.js";

export const name = "Model card";
export const title = ({ model }) => (model ? `About ${model}` : name);

export const complete = async ({ model }, _, models) => ({
  model: model || (models.find((each) => each.default) ?? models[0]).name,
});

export const controls = () => "";

export async function load({ model }, signal) {
  const request = get(`models/${encodeURIComponent(model)}`);
  const card = await send(request, signal);
  const facts = [
    ["Method", card.settings.architecture ?? card.method],
    ["Words", number(card.words)],
    ["Dimensions", number(card.dimensions)],
    ["Tokens read", card.corpus.tokens ? number(card.corpus.tokens) : "not known"],
  ];
  const settings = Object.entries({
    ...card.settings,
    tokenizer: card.tokenizer.kind,
    dtype: card.dtype,
    aligned_to: card.alignment?.target,
  })
    .filter(([, value]) => value != null)
    .map(([key, value]) => [key.replaceAll("_", " "), String(value)]);
  const scores = card.scores.map((s) => [
    s.file,
    s.score?.toFixed(3) ?? "none",
    `${number(s.covered)} of ${number(s.total)}`,
  ]);
  const versions = card.versions
    .toReversed()
    .map(({ version, words, created }) => [
      [
        html("a", { href: link("card", { model: `${card.name}@${version}` }) }, `${card.name}@${version}`),
        version === card.live && html("span", { class: "tag" }, "live"),
      ],
      number(words),
      created.slice(0, 10),
    ]);
  const nothing = (text) => html("p", { class: "quiet" }, text);
  const content = [
    html(
      "dl",
      { class: "facts" },
      facts.map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))),
    ),
    html(
      "div",
      { class: "split" },
      panel("Settings", table(["Setting", "Value"], settings)),
      html(
        "div",
        { class: "stack" },
        card.loss.length
          ? picture("Loss by epoch", "The mean over each pass.", "loss", curve(card.loss))
          : panel("Loss by epoch", nothing("This version recorded no loss.")),
        panel(
          "Scores",
          scores.length
            ? table(["Test", "Score", "Covered"], scores)
            : nothing("None were recorded. Train with --evaluate FILE."),
        ),
        panel("Versions", table(["Version", "Words", "Published"], versions)),
      ),
    ),
  ];
  return { answer: card, requests: [request], content };
}

const table = (header, rows) =>
  html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        header.map((text) => html("th", { scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map((cells) =>
        html(
          "tr",
          {},
          cells.map((cell) => html("td", {}, cell)),
        ),
      ),
    ),
  );

const curve = (loss) => (width) => {
  const [low, high] = [Math.min(...loss), Math.max(...loss)];
  const x = (epoch) => 60 + ((width - 80) * epoch) / Math.max(loss.length - 1, 1);
  const y = (value) => 160 - (140 * (value - low)) / (high - low || 1);
  const labelled = (epoch) => epoch % Math.ceil(loss.length / 8) === 0;
  const shapes = [
    [...new Set([low, (low + high) / 2, high])].map((value) => [
      svg("line", { class: "grid", x1: 52, x2: width - 10, y1: y(value), y2: y(value) }),
      svg("text", { class: "tick", x: 46, y: y(value) + 4, "text-anchor": "end" }, value.toPrecision(3)),
    ]),
    svg("polyline", { class: "curve", points: loss.map((value, epoch) => `${x(epoch)},${y(value)}`).join(" ") }),
    loss.map(
      (value, epoch) =>
        labelled(epoch) && [
          svg("g", { class: "mark" }, svg("circle", { cx: x(epoch), cy: y(value), r: 4 })),
          svg("text", { class: "tick", x: x(epoch), y: 184, "text-anchor": "middle" }, String(epoch + 1)),
        ],
    ),
  ];
  return { height: 192, shapes };
};
