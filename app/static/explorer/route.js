// All state is in the URL's fragment: #/view?name=value. It is shareable, and never reaches a log.

export function current() {
  const [, view = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The URL of a view of the current model. */
export function link(view, params = {}) {
  const entries = Object.entries({ model: current().params.model, ...params }).filter(([, value]) => value);
  return `#/${view}${entries.length ? `?${new URLSearchParams(entries)}` : ""}`;
}

export function go(view, params) {
  const target = link(view, params);
  if (target === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = target;
}

/** Change the address without a visit. This also marks the entry in the history as seen. */
export const rewrite = (view, params) => history.replaceState("seen", "", link(view, params));

/** Whether the user came here just now, and not by going back. */
export const isNewVisit = () => history.state === null;
