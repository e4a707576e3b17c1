// The search page: showing what the address asks for, whenever that changes.

import { box, isTyping, setQuery, watchBox } from "./box.js";
import { positionInDocument, showDocument } from "./document.js";
import { showFilters } from "./filters.js";
import "./guards.js";
import "./keyboard.js";
import "./more_filters.js";
import { savePosition, savedPosition } from "./position.js";
import { expectResults, positionInList, showResults } from "./results.js";
import "./sheet.js";
import { PAGE, current, record } from "./state.js";
import "./welcome.js";

function show(position = null) {
  const { q } = current();
  document.title = q.trim() ? `${q} · lipisearch` : "lipisearch";
  if (box.value !== q && !isTyping()) setQuery(q);
  showFilters();
  showResults(position);
  showDocument(position?.inDocument);
}

// After loading, and after the back and forward buttons.
function enter() {
  setQuery(current().q);
  show(savedPosition());
}

function leave() {
  savePosition({ ...positionInList(), inDocument: positionInDocument() });
}

addEventListener("addresschange", () => show());
addEventListener("entryreturn", enter);
addEventListener("entryleave", leave);
addEventListener("pagehide", leave);
// A phone may discard a hidden tab without another event.
addEventListener("visibilitychange", () => document.hidden && leave());
// The browser has kept the page while another was shown, and the index may have changed since.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  expectResults();
  enter();
});

if (box.value) record({ q: box.value, shown: PAGE }); // typed before this script had loaded
watchBox(expectResults);
enter();
