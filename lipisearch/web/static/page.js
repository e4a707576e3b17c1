// The search box, and showing what the address asks for.

import { showDocument } from "./document.js";
import { ask, byId, latestOnly } from "./dom.js";
import { offerFilters, showFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { readingOf } from "./reading.js";
import { PAGE, current, go } from "./state.js";

const PAUSE_MS = 90;
const LARGEST_PAGE = 100;
const box = byId("q");
const newSignal = latestOnly();
let search = { key: null, hits: Promise.resolve([]) };
let timer;

async function fetchHits({ q, filters, shown }, signal) {
  const shared = [["q", q], ...filters.map((x) => ["filter", x]), ["prefix", 1], ["collapse", 1]];
  const all = { hits: [], next_offset: 0 };
  while (all.next_offset !== null && all.next_offset < shown) {
    const offset = all.next_offset;
    const page = { offset, limit: Math.min(shown - offset, LARGEST_PAGE), explain: !offset };
    const reply = await ask("api/search", [...shared, ...Object.entries(page)], signal);
    all.hits.push(...reply.hits);
    all.next_offset = reply.next_offset;
    all.query ??= reply.query;
  }
  return all;
}

function status(count, hasMore, { filters }) {
  if (count) return `${hasMore ? "The best " : ""}${count} result${count === 1 ? "" : "s"}`;
  return `Nothing found. Try ${filters.length ? "without the filters" : "another line, or fewer words"}.`;
}

function choose(q) {
  go({ q, shown: PAGE });
  box.focus({ preventScroll: true });
}

async function showHits(state) {
  const signal = newSignal();
  const isBlank = !state.q.trim() && !state.filters.length;
  let reply = { hits: [], next_offset: null };
  let message = "";
  byId("hits").ariaBusy = "true";
  try {
    if (!isBlank) {
      reply = await fetchHits(state, signal);
      message = status(reply.hits.length, reply.next_offset !== null, state);
    }
  } catch (error) {
    if (signal.aborted) return [];
    [message, search.key] = [error.message, null];
  }
  const firstNew = document.activeElement === byId("more") ? byId("hits").children.length : null;
  const reading = reply.query ? readingOf(state.q, reply.query, choose) : [];
  byId("reading").replaceChildren(...reading);
  byId("reading").hidden = !reading.length;
  byId("hits").replaceChildren(...reply.hits.map(hitItem));
  byId("hits").ariaBusy = "false";
  byId("more").hidden = reply.next_offset === null;
  byId("welcome").hidden = !isBlank;
  byId("status").textContent = message;
  byId("hits").children[firstNew]?.querySelector("a").focus();
  return reply.hits.flatMap((hit) => [hit, ...(hit.copies ?? [])]);
}

function show() {
  clearTimeout(timer);
  const state = current();
  if (box.value !== state.q) box.value = state.q;
  document.title = state.q.trim() ? `${state.q} · lipisearch` : "lipisearch";
  const key = JSON.stringify([state.q, state.filters, state.shown]);
  if (key !== search.key) {
    search = { key, hits: showHits(state) };
    showFilters();
  }
  showDocument(search.hits.then((hits) => hits.find((hit) => hit.id === state.doc)));
}

// One run of typing is one entry of the history. Enter, or leaving the box, ends it.
function typed(note) {
  clearTimeout(timer);
  const replace = history.state === "typing" || box.value === current().q;
  go({ q: box.value, shown: box.value === current().q ? current().shown : PAGE }, { replace, note });
}

function endTyping() {
  if (history.state === "typing") history.replaceState(null, "");
}

box.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(() => typed("typing"), PAUSE_MS);
};
box.onblur = endTyping;
byId("search").onsubmit = (event) => {
  event.preventDefault();
  typed(null);
  if (matchMedia("(pointer: coarse)").matches) box.blur(); // puts a phone's keyboard away
};
byId("more").onclick = () => go({ shown: current().shown + PAGE }, { replace: true });

addEventListener("keydown", (event) => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (isModified || current().doc !== null || event.target.closest("#filter")) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [box, ...byId("hits").querySelectorAll(":scope > li > a, details[open] a")];
  const place = stops.indexOf(document.activeElement);
  if (step && place >= 0 && stops[place + step]) {
    stops[place + step].focus();
  } else if ((event.key === "/" || event.key === "Escape") && event.target !== box) {
    box.focus();
    box.select();
  } else {
    return;
  }
  event.preventDefault();
});
addEventListener("popstate", () => {
  endTyping();
  show();
});
addEventListener("addresschange", show);

show();
ask("api/health", {}).then(
  (health) => {
    offerFilters(health);
    byId("count").textContent = `${health.documents.toLocaleString("en")} documents ·`;
  },
  (error) => (byId("status").textContent = error.message),
);
