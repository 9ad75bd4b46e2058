// A text box that completes words from the model's vocabulary (an ARIA combobox).

import { get, send } from "./api.js";
import { html, number } from "./dom.js";

export function wordBox(name, label, value, model) {
  const list = html("ul", { id: `${name}-options`, role: "listbox", "aria-label": "Completions", hidden: true });
  const input = html("input", {
    id: name,
    name,
    value,
    required: true,
    maxlength: 1000,
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
  });
  let words = [];
  let active = -1;
  let pending = new AbortController();

  function show(found, chosen = -1) {
    [words, active] = [found, chosen];
    const option = ({ word, count }, at) =>
      html(
        "li",
        { id: `${name}-${at}`, role: "option", "aria-selected": String(at === active), onmousedown: pick(word) },
        html("span", {}, word),
        count !== null && html("small", {}, number(count)),
      );
    list.replaceChildren(...words.map(option));
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${name}-${active}`);
  }

  function close() {
    pending.abort();
    show([]);
  }

  const pick = (word) => (event) => {
    event.preventDefault();
    input.value = word;
    close();
    input.form.requestSubmit();
  };

  input.addEventListener("input", async () => {
    pending.abort();
    const { signal } = (pending = new AbortController());
    const request = get("vocabulary", { prefix: input.value, limit: 8, model });
    const answer = input.value ? await send(request, signal).catch(() => null) : null;
    if (!signal.aborted) show(answer?.words ?? []);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && words.length) {
      event.preventDefault();
      show(words, (Math.max(active, -1 * (step > 0)) + step + words.length) % words.length);
    } else if (event.key === "Enter" && active >= 0) pick(words[active].word)(event);
    else if (event.key === "Enter" || event.key === "Escape") close();
  });
  input.addEventListener("blur", close);
  return html("div", { class: "field completing" }, html("label", { for: name }, label), input, list);
}
