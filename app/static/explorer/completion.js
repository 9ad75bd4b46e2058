// A text box that completes words from the model's vocabulary (an ARIA combobox).

import { html, number } from "../common/dom.js";
import { get, send } from "./api.js";
import { titled } from "./fields.js";
import { field } from "./forms.js";
import { current } from "./route.js";

/** The words that hold a text. Compare asks its later version. */
export async function completions(text, limit, signal) {
  const { model, right = model } = current().params;
  const answer = await send(get("vocabulary", { match: text, limit, model: right }), signal).catch(() => null);
  return answer?.words ?? [];
}

/** Picking a word submits the form if `submits`, and otherwise only fills in the box. */
export function wordBox(name, label, { submits = true } = {}) {
  const list = html("ul", { id: `${name}-options`, role: "listbox", "aria-label": "Completions", hidden: true });
  const input = html("input", {
    id: name,
    name,
    required: true,
    maxlength: 1000,
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
    oninput: refresh,
    onkeydown: handleKey,
    onblur: close,
  });
  let words = [];
  let active = -1;
  let isStale = false;
  let pending = new AbortController();

  function option(found, at) {
    const { word, count } = found;
    const onmousedown = (event) => pick(word, event);
    return html(
      "li",
      { id: `${name}-${at}`, role: "option", "aria-selected": String(at === active), onmousedown },
      titled(found),
      count !== null && html("small", {}, number(count)),
    );
  }

  function show(found, chosen = -1) {
    words = found;
    active = chosen;
    list.replaceChildren(...words.map(option));
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${name}-${active}`);
  }

  /** The old list stays in sight until the new one comes, but no key can choose from it. */
  async function refresh() {
    pending.abort();
    pending = new AbortController();
    const { signal } = pending;
    isStale = true;
    show(words);
    const found = input.value.trim() ? await completions(input.value, 8, signal) : [];
    if (signal.aborted) return;
    isStale = false;
    show(found);
  }

  function close() {
    pending.abort();
    show([]);
  }

  function pick(word, event) {
    event.preventDefault();
    input.value = word;
    close();
    if (submits) input.form.requestSubmit();
  }

  function handleKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const highlighted = words[active]?.word;
    if (step && words.length && !isStale) {
      event.preventDefault();
      const from = active < 0 && step < 0 ? 0 : active;
      show(words, (from + step + words.length) % words.length);
    } else if (event.key === "Enter" && highlighted) pick(highlighted, event);
    else if (event.key === "Tab" && highlighted) input.value = highlighted;
    else if (event.key === "Enter" || event.key === "Escape") close();
  }

  const box = field(label, input);
  box.classList.add("completing");
  box.append(list);
  return box;
}
