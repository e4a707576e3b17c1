// How the query was read. A click on a reading or a translation puts it in the word's place.

import { box, setQuery } from "./box.js";
import { byId, element } from "./dom.js";
import { current, refine } from "./state.js";
import { writingOf } from "./writing.js";

const WORDS = 12;
const READINGS = 3;
const READINGS_IN_HITS = 2;
const TRANSLATIONS = 2;
const LEAST_SHARE = 0.04;

const row = byId("reading");
// The query whose readings are shown.
let explained = null;
let wasChosen = false;

// What the best hits have for the word comes before the deromanizer's own guesses.
function readingsOf(word) {
  const likely = Object.entries(word.readings)
    .filter(([, share], rank) => !rank || share >= LEAST_SHARE)
    .map(([native]) => native);
  const others = (natives) => [...new Set(natives)].filter((native) => native !== word.text);
  const most = word.label === "en" && translationsOf(word).length ? 1 : READINGS;
  const inHits = others(word.in_hits).filter((native) => !isTranslation(word, native));
  return others([...inHits.slice(0, READINGS_IN_HITS), ...likely]).slice(0, most);
}

// For a translated English word, the hits may also have other forms of its translations.
function isTranslation({ label, readings, translations }, text) {
  const isTranslated = label === "en" && Object.keys(translations).length > 0;
  return !Object.hasOwn(readings, text) && (isTranslated || Object.hasOwn(translations, text));
}

function translationsOf(word) {
  const all = new Set([...word.in_hits, ...Object.keys(word.translations)]);
  return [...all].filter((text) => isTranslation(word, text)).slice(0, TRANSLATIONS);
}

// A space after the query's last word says that it is finished, and no prefix.
function choose(native, [start, end]) {
  if (box.value !== explained) return;
  const points = [...explained];
  const q = points.slice(0, start).join("") + native + (points.slice(end).join("") || " ");
  box.focus({ preventScroll: true });
  setQuery(q);
  wasChosen = true;
  refine({ q });
}

function column(word, span) {
  const button = (text, className) => {
    const ariaLabel = `Search for ${className && "the translation "}${text} in place of ${word.text}`;
    return element("button", { className, ariaLabel, onclick: () => choose(text, span) }, element("bdi", {}, text));
  };
  const buttons = [
    ...readingsOf(word).map((text) => button(text, "")),
    ...translationsOf(word).map((text) => button(text, "translation")),
  ];
  const isLikely = word.label !== "en" && !(word.text in word.readings);
  const typed = element("span", { className: "typed" }, word.text);
  const english = word.label === "en" && element("small", {}, "English");
  return element("div", { className: isLikely ? "word likely" : "word" }, typed, english, ...buttons);
}

// `reading` is the API's explanation of `q`, or null if there is none to show.
export function showReading(q, reading) {
  const { words = [], spans = [], required = [], excluded = [], parts = [] } = reading ?? {};
  const columns = words.slice(0, WORDS).map((word, place) => {
    const [start] = spans[place];
    const isName = parts.some((part) => part.value !== null && part.start <= start && start < part.end);
    return column(isName ? { ...word, in_hits: [], translations: {} } : word, spans[place]);
  });
  const conditions = [...required.map((x) => ["with ", x]), ...excluded.map((x) => ["without ", x])];
  const notes = conditions.map(([kind, x]) =>
    element("div", { className: "word condition", dir: "ltr" }, element("span", {}, kind, element("bdi", {}, x))));
  if (row.contains(document.activeElement)) box.focus({ preventScroll: true });
  row.replaceChildren(...columns, ...notes);
  row.hidden = !row.children.length;
  row.dir = writingOf(q).dir === "rtl" ? "rtl" : "ltr"; // the words stand as they do in the box
  showSwitch(words.some((word) => translationsOf(word).length));
  if (explained !== null && explained !== q && !wasChosen) scrollToCaret(columns, spans);
  [explained, wasChosen, row.inert] = [q, false, false];
}

function showSwitch(hasTranslations) {
  const { isTranslated } = current();
  const isInUse = document.activeElement === byId("translate");
  byId("translate").checked = isTranslated;
  byId("translating").hidden = isTranslated && !hasTranslations && !isInUse;
}

// On a phone the row scrolls sideways, and the word that is being typed must be in sight.
function scrollToCaret(columns, spans) {
  const caret = [...box.value.slice(0, box.selectionStart)].length;
  const typed = columns.findLast((_, place) => spans[place][0] < caret);
  const end = row.dir === "rtl" ? "left" : "right";
  if (typed) row.scrollLeft += typed.getBoundingClientRect()[end] - row.getBoundingClientRect()[end];
}

// The readings of a query that is no longer in the box cannot be chosen.
export function lockStaleReading() {
  row.inert = byId("parts").inert = box.value !== explained;
}

byId("translate").onchange = (event) => refine({ isTranslated: event.target.checked });
