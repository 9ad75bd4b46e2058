import { html, number } from "../../common/dom.js";
import { get, send } from "../api.js";
import { details, titleOf } from "../fields.js";
import { field, form } from "../forms.js";
import { isModel } from "../models.js";
import { notice, quiet } from "../parts.js";
import { current, link } from "../route.js";

const MODES = { hybrid: "Hybrid: both", vector: "Vector: meaning", lexical: "Lexical: words" };

export const suits = (about) => !isModel(about);
export const name = "Search";

export function title({ q, like }) {
  if (q) return `Documents about “${q}”`;
  return like ? `Documents like “${like}”` : name;
}

export const fits = async ({ q }) => Boolean(q);

export const complete = ({ mode }) => ({ mode: Object.hasOwn(MODES, mode) ? mode : "hybrid" });

export function controls() {
  const options = Object.entries(MODES).map(([value, text]) => html("option", { value }, text));
  const onchange = ({ target }) => target.form.requestSubmit();
  const fields = [
    field("Query", html("input", { id: "q", name: "q", type: "search", autocomplete: "off" })),
    field("Mode", html("select", { id: "mode", name: "mode", onchange }, options)),
  ];
  return form("search", "Search", fields, ({ q, mode }) =>
    q.trim() ? { q, mode } : { like: current().params.like, mode },
  );
}

export async function load({ q, like, mode, model }, signal, { documents }) {
  if (!q && !like) {
    const help = html("p", {}, "Ask a question, or give a few words, a name or a code.");
    return { content: notice(`Search ${number(documents)} documents`, help) };
  }
  const request = get("search", { ...(q ? { q } : { like }), mode, k: 20, model });
  const answer = await send(request, signal);
  const hits = answer.results.map((result) => hit(result, mode));
  const nothing = notice("Nothing was found", html("p", {}, "Try other words, or another mode."));
  return { answer, requests: [request], content: hits.length ? html("ol", { class: "panel hits" }, hits) : nothing };
}

function hit(result, mode) {
  const { id, score, fields } = result;
  const more = html("a", { href: link("search", { like: id, mode }) }, "More like this");
  return html(
    "li",
    {},
    html("h2", {}, titleOf(result)),
    details(fields),
    quiet([`${id} · score ${score.toFixed(2)} · `, more]),
  );
}
