// The reader's position in each history entry: how far they scrolled, and which copies are open.
// The browser cannot restore it, because the hits come after the page has loaded.

import { entryId } from "./state.js";

history.scrollRestoration = "manual";

export function savePosition(position) {
  try {
    sessionStorage.setItem(`position-${entryId()}`, JSON.stringify(position));
  } catch {} // The browser's settings may forbid storage. The page then starts at its top.
}

export function savedPosition() {
  const top = { scroll: null, openCopies: [], focusedHit: null, inDocument: null };
  try {
    return { ...top, ...JSON.parse(sessionStorage.getItem(`position-${entryId()}`)) };
  } catch {
    return top;
  }
}
