// Moving between the box and the hits with keys.

import { box, flushTyping } from "./box.js";
import { focusFirstHitWhenItComes, isWaiting } from "./results.js";

const STOPS = "#q, #retry, #hits > li > a, #hits summary, #hits details[open] a[data-id], #more";

// Returns whether the key had a use. From a reading or a filter, it moves as from the box,
// and from a hit's singer as from the hit.
function move(step) {
  const stops = [...document.querySelectorAll(STOPS)].filter((stop) => !stop.hidden);
  const focused = document.activeElement;
  const isAboveHits = focused.closest("#reading, #parts, .bar");
  const place = isAboveHits ? 0 : stops.indexOf(focused.closest(".about")?.previousElementSibling ?? focused);
  if (place === 0 && step > 0 && isWaiting()) {
    box.focus();
    flushTyping();
    focusFirstHitWhenItComes();
    return true;
  }
  const next = isAboveHits && step < 0 ? box : place >= 0 && stops[place + step];
  if (next) next.focus();
  return Boolean(next);
}

addEventListener("keydown", (event) => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  const isInControl = event.target !== box && event.target.matches("select, input:not([type=checkbox])");
  if (isModified || isInControl || document.querySelector("dialog[open]")) return;
  const step = !event.shiftKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && move(step)) {
    event.preventDefault();
  } else if ((event.key === "/" || event.key === "Escape") && event.target !== box) {
    box.focus();
    box.select();
    event.preventDefault();
  }
});
