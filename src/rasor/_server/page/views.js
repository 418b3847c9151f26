// The browser's Back button: it closes a document, or goes to what was read before.

import { byId } from "./dom.js";

const dialog = byId("viewer");
let isGoingBack = false;

/** Its events have the `source` to show. */
export const viewChanges = new EventTarget();

export function addView() {
  const state = { source: byId("form").elements.source.value, isViewing: dialog.open };
  if (!isGoingBack && !history.state?.isViewing) history.pushState(state, "");
}

export const setView = (source) => history.replaceState({ source }, "");

dialog.addEventListener("close", () => {
  if (dialog.open || !history.state?.isViewing || isGoingBack) return;
  isGoingBack = true;
  history.back();
});

addEventListener("popstate", ({ state }) => {
  if (isGoingBack) {
    isGoingBack = false;
    return dialog.open && addView();
  }
  if (state?.isViewing) setView(state.source);
  dialog.close();
  if (state?.source) viewChanges.dispatchEvent(Object.assign(new Event("change"), { source: state.source }));
});
