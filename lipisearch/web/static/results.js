// The list of hits, which either answers the address's query or visibly waits for the answer.

import { ask, latestOnly } from "./api.js";
import { box } from "./box.js";
import { byId, say } from "./dom.js";
import { FACET_SIZE, showFacets } from "./facets.js";
import { showFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { refreshHoldings } from "./holdings.js";
import { counted } from "./labels.js";
import { showParts } from "./parts.js";
import { lockStaleReading, showReading } from "./reading.js";
import { showSort } from "./sorting.js";
import { PAGE, current, entryNote, matchingParameters, record } from "./state.js";

const LARGEST_PAGE = 100;
const NOTHING = { hits: [], next_offset: null, query: null, sort: null, notes: [] };
// A reply that comes sooner than this is not announced by "Searching…".
const QUIET_MS = 250;

const [list, more, retry] = ["hits", "more", "retry"].map(byId);
const newSignal = latestOnly();
// The search that was last started, or null if a new one is due; and a promise of its end.
let asked = null;
let answered = Promise.resolve();
// The hits that are shown, and the query and filters that they answer.
let listed = { hits: [], key: null };
let waitingTimer = null;
// The reader's position, while the hits that it refers to are on their way.
let positionToRestore = null;
let isFocusWanted = false;

const keyOf = (state) => JSON.stringify([matchingParameters(state), state.sort]);
const isFiltered = ({ filters, selected }) => filters.length + selected.length > 0;
const searchOf = (state) => `${keyOf(state)} ${state.shown}`;
const linkTo = (id) => [...list.querySelectorAll("a[data-id]")].find((link) => link.dataset.id === id);
export const isWaiting = () => list.ariaBusy === "true";

// The hits from `start` up to the number that `state` shows, as one reply.
async function fetchHits(state, start, signal) {
  const { shown, sort } = state;
  const shared = [...matchingParameters(state), ["collapse", 1], ["links", 1], ["total", 1]];
  if (sort !== null) shared.push(["sort", sort]);
  let all = { hits: [], next_offset: start };
  while (all.next_offset !== null && all.next_offset < shown) {
    const offset = all.next_offset;
    const page = { offset, limit: Math.min(shown - offset, LARGEST_PAGE), explain: !offset };
    Object.assign(page, offset ? { facets: "" } : { facets: "*", facet_size: FACET_SIZE });
    const reply = await ask("api/search", [...shared, ...Object.entries(page)], signal);
    for (const hit of reply.hits) {
      hit.isPartial = reply.is_close && reply.partial_ids.includes(hit.id);
      hit.sortedBy = reply.sort;
    }
    const { next_offset, stopped_short } = reply;
    all = { ...reply, ...all, hits: [...all.hits, ...reply.hits], next_offset, stopped_short };
  }
  return all;
}

function outcome({ total, total_is_exact, is_close }, state) {
  const isBlank = !state.q.trim() && !isFiltered(state);
  const advice = isFiltered(state) ? "without the filters" : "another line, or fewer words";
  if (!listed.hits.length) return isBlank ? "There are no documents yet." : `Nothing found. Try ${advice}.`;
  if (!is_close || !total) return "Nothing matches closely. These are the nearest.";
  return `${total_is_exact ? "" : "At least "}${counted(total, isBlank ? "document" : "result")}`;
}

function showCount(reply, state) {
  const isDistant = listed.hits.length > 0 && (!reply.is_close || !reply.total);
  say(byId("status"), outcome(reply, state), isDistant ? "distant" : "");
  say(byId("more-status"), reply.stopped_short ?? "");
  more.hidden = reply.next_offset === null;
}

function resetMore() {
  Object.assign(more, { textContent: "More results", ariaBusy: "false" });
  say(byId("more-status"), "");
}

export function positionInList() {
  if (positionToRestore) return positionToRestore;
  const open = [...list.querySelectorAll("details[open]")].map((x) => x.parentElement.dataset.id);
  const focusedHit = document.activeElement.closest("#hits [data-id]")?.dataset.id ?? null;
  // Measured from the list, because the filters above it may come later than the hits.
  const scroll = scrollY ? scrollY - list.offsetTop : null;
  return { scroll, openCopies: open, focusedHit };
}

// The position is kept if these are the same search's hits again. Focus that was among the
// old hits, or that waited for the new ones, goes to the first hit.
function showList(hits, state) {
  const isHeld = [list, more, retry].some((x) => x.contains(document.activeElement));
  const needsFocus = isHeld || (isFocusWanted && document.activeElement === box);
  const position = positionToRestore ?? (keyOf(state) === listed.key ? positionInList() : null);
  list.replaceChildren(...hits.map(hitItem));
  for (const item of list.children) {
    if (position?.openCopies.includes(item.dataset.id)) item.querySelector("details")?.toggleAttribute("open");
  }
  listed = { hits, key: keyOf(state) };
  const kept = linkTo(position?.focusedHit);
  if (kept) kept.focus({ preventScroll: true });
  else if (needsFocus) (list.querySelector("a") ?? box).focus();
  isFocusWanted = false;
}

async function search(state, signal) {
  let [reply, failure] = [NOTHING, null];
  try {
    reply = await fetchHits(state, 0, signal);
  } catch (error) {
    if (signal.aborted) return;
    [failure, asked] = [error, null];
  }
  clearTimeout(waitingTimer);
  waitingTimer = null;
  list.ariaBusy = "false";
  byId("welcome").hidden = Boolean(state.q.trim()) || isFiltered(state);
  showReading(state.q, reply.query);
  showParts(state.q, reply);
  say(byId("notes"), reply.notes.join(" "));
  showFacets(reply.facets);
  showFilters();
  showSort(failure ? state.sort : reply.sort);
  showList(reply.hits, state);
  showCount(reply, state);
  if (failure) say(byId("status"), failure.message, "failed");
  retry.hidden = !failure?.isWorthRetrying;
  if (positionToRestore && !failure) {
    scrollTo(0, positionToRestore.scroll === null ? 0 : list.offsetTop + positionToRestore.scroll);
    positionToRestore = null;
  }
}

// Marks what is shown as out of date, and gives up the request that is under way.
export function expectResults() {
  newSignal();
  [asked, isFocusWanted, list.ariaBusy] = [null, false, "true"];
  if (keyOf({ ...current(), q: box.value }) !== listed.key) positionToRestore = null;
  lockStaleReading();
  resetMore();
  waitingTimer ??= setTimeout(() => {
    say(byId("status"), "Searching…", "waiting");
    byId("welcome").hidden ||= Boolean(box.value.trim());
  }, QUIET_MS);
}

// Searches, unless the list already answers the address. Then it scrolls to `position`.
export function showResults(position = null) {
  const state = current();
  if (asked === searchOf(state)) return;
  expectResults();
  asked = searchOf(state);
  positionToRestore = position ?? positionToRestore;
  answered = search(state, newSignal());
  refreshHoldings();
}

// The next page starts with the last hit again. If that hit has moved, or the page repeats another,
// the index has changed, and the whole list is fetched so that no hit is missed or shown twice.
async function showMore() {
  if (isWaiting() || more.ariaBusy === "true") return;
  const [signal, before] = [newSignal(), listed.hits];
  const state = { ...current(), shown: before.length + PAGE };
  more.ariaBusy = "true";
  say(byId("more-status"), "Loading…", "waiting");
  try {
    let reply = await fetchHits(state, before.length - 1, signal);
    const [overlap, ...added] = reply.hits;
    const isNew = (hit) => before.every((old) => old.id !== hit.id);
    const fits = overlap?.id === before.at(-1).id && added.every(isNew);
    if (!fits) reply = await fetchHits(state, 0, signal);
    const hadFocus = document.activeElement === more;
    if (fits) {
      list.append(...added.map(hitItem));
      listed.hits = [...before, ...added];
    } else {
      if (hadFocus) more.blur();
      showList(reply.hits, state);
    }
    const items = [...list.children].slice(before.length);
    for (const item of items) item.classList.add("added");
    if (hadFocus) (items[0] ?? list.lastElementChild)?.querySelector("a").focus();
    resetMore();
    showCount(reply, state);
    record({ shown: state.shown }, { replace: true, note: entryNote() });
    asked = searchOf(current());
  } catch (error) {
    if (signal.aborted) return;
    Object.assign(more, { textContent: "More results: try again", ariaBusy: "false" });
    say(byId("more-status"), error.message, "failed");
  }
}

export const searchEnded = () => answered;

// The document's hit, if the list has one and answers the address.
export function hitOf(id) {
  if (isWaiting()) return undefined;
  return listed.hits.flatMap((hit) => [hit, ...(hit.copies ?? [])]).find((hit) => hit.id === id);
}

export function focusHit(id) {
  (linkTo(id) ?? list.querySelector("a"))?.focus({ preventScroll: true });
}

export function focusFirstHitWhenItComes() {
  isFocusWanted = true;
}

more.onclick = showMore;
retry.onclick = () => showResults();
