// The search box, and how typing in it becomes entries of the history.
//
// One run of typing is one entry. A run ends at Enter, when the box loses the focus, and when its
// query is cleared or mostly replaced. In that last case the entry keeps the query as it was before
// the deleting began.

import { byId } from "./dom.js";
import { PAGE, current, go, record } from "./state.js";
import { writingOf } from "./writing.js";

const PAUSE_MS = 90;
export const box = byId("q");

let timer = null;
// The box's text at the last input event.
let seen = "";
// `hasEntry` tells whether the run has made its entry yet, and `query` is its text after the last
// edit that was not a deletion.
let run;
endRun();

function endRun() {
  run = { hasEntry: false, query: "", isComposed: false };
}

function noteText() {
  seen = box.value;
  box.dir = writingOf(seen).dir;
}

// The number of characters that two texts share at their starts and at their ends.
function sharedLength(a, b) {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end;
}

function recordQuery(q, change) {
  const isSame = q === current().q;
  const replace = run.hasEntry || isSame;
  run.hasEntry ||= !isSame;
  change(isSame ? {} : { q, shown: PAGE }, { replace });
}

function followEdit(before, now, isComposing) {
  const isDeletion = sharedLength(before, now) === now.length;
  const isConversion = run.isComposed && run.query === before; // as from `kabhi` to `कभी`
  const isReplaced = !isDeletion && !isConversion && sharedLength(run.query, now) < run.query.length / 2;
  if (run.query.trim().length > 1 && (isReplaced || !now.trim())) {
    recordQuery(run.query, record);
    endRun();
  }
  if (!isDeletion) Object.assign(run, { query: now, isComposed: isComposing });
}

function search() {
  clearTimeout(timer);
  timer = null;
  recordQuery(box.value, go);
}

export const isTyping = () => timer !== null;

// Searches for what has been typed, without waiting for a pause.
export function flushTyping() {
  if (timer !== null) search();
}

// Shows a query that was not typed, such as the address's.
export function setQuery(q) {
  clearTimeout(timer);
  timer = null;
  endRun();
  if (box.value !== q) box.value = q;
  noteText();
}

// `onChange` is called as soon as the results that are shown may no longer answer the box's text.
export function watchBox(onChange) {
  box.oninput = (event) => {
    if (box.value === seen) return; // an input method has committed the text that it showed
    followEdit(seen, box.value, event.isComposing);
    noteText();
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS);
    onChange();
  };
  // Some browsers report the committed text only after this event.
  box.addEventListener("compositionend", () => setTimeout(() => (run.isComposed = false)));
  box.onblur = () => {
    flushTyping();
    endRun();
  };
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    onChange();
    search();
    endRun();
    if (matchMedia("(pointer: coarse)").matches) box.blur(); // puts a phone's keyboard away
  };
}
