// The fixed parts of the page.

export const part = (id) => document.getElementById(id);

/** Give a part new children. If that removes the focus, it goes to the element of the same id, or to the title. */
export function replace(id, children) {
  const focused = document.activeElement;
  part(id).replaceChildren(...children);
  if (!focused.isConnected) (part(focused.id) ?? part("title")).focus({ preventScroll: true });
}

export function showTitle(title) {
  part("title").textContent = title;
  document.title = `${title} · Firth`;
}
