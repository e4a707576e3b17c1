// The open document, in a dialog, with its switch of scripts.

import { ask, latestOnly } from "./api.js";
import { watchBackdrop } from "./backdrop.js";
import { byId, element, say } from "./dom.js";
import { fieldLabel } from "./labels.js";
import { LANGUAGES } from "./languages.js";
import { metadataOf } from "./metadata.js";
import { expectResults, focusHit, hitOf, searchEnded, showResults } from "./results.js";
import { hideSimilar, showSimilar } from "./similar.js";
import { current, entryNote, go } from "./state.js";
import { addPart, clearText, markHit, parts, positionInText, scrollToMark, scrollToPosition } from "./text.js";
import { writingOf } from "./writing.js";

// The first conversion may have to load a model.
const PATIENCE_SECONDS = { native: 30, roman: 30 };
// How many characters of a long document are fetched at a time.
const PART = 8000;
const STEPS = { earlier: "Earlier text", later: "Read on" };

const dialog = byId("document");
const article = dialog.querySelector("article");
const newSignal = latestOnly();
let openId = null;

function fetchPart({ start, end }, signal) {
  const { doc: id, view, lang } = current();
  const chosen = view === "native" && lang !== null ? { lang } : {};
  const parameters = { id, script: view, start: Math.max(start, 0), end, links: 1, ...chosen };
  return ask("api/document", parameters, signal, PATIENCE_SECONDS[view]);
}

function rangeAround(hit) {
  const start = Math.max((hit?.position.start ?? 0) - PART / 2, 0);
  return { start, end: start + PART };
}

// The language of Roman words is a guess, which the reader may correct.
function showLanguages(shown) {
  const { view, lang } = current();
  const names = Object.entries(LANGUAGES).filter(([code, { example }]) => example || code === shown.lang);
  const menu = byId("lang");
  menu.replaceChildren(...names.map(([code, { name }]) => new Option(name, code === shown.lang ? "" : code)));
  menu.value = lang === shown.lang ? "" : (lang ?? "");
  const hasRoman = shown.script === "roman" || /[a-z]/i.test(shown.original_text ?? shown.text);
  byId("reading-as").hidden = view !== "native" || !hasRoman;
}

function showFacts(shown, hit) {
  const rows = metadataOf(shown, hit?.metadata_highlights).flatMap(({ key, nodes }) => [
    element("dt", {}, fieldLabel(key)),
    element("dd", {}, element("bdi", {}, ...nodes())),
  ]);
  byId("facts").replaceChildren(...rows);
}

function showSteps() {
  const isShown = { earlier: parts[0]?.start > 0, later: parts.at(-1)?.end < parts[0]?.length };
  for (const [id, label] of Object.entries(STEPS)) {
    Object.assign(byId(id), { hidden: !isShown[id], textContent: label, ariaBusy: "false" });
  }
}

function show(shown, hit) {
  const { view, lang: chosen } = current();
  const [lang, title] = [(view === "native" && chosen) || shown.lang, shown.title || shown.id];
  Object.assign(byId("title"), { textContent: title, ...writingOf(title, lang) });
  Object.assign(byId("text"), writingOf(shown.text, lang));
  const isConverted = shown.original_text !== null;
  say(byId("note"), isConverted ? "Converted automatically. Some words may be wrong." : "");
  showLanguages(shown);
  showFacts(shown, hit);
  clearText();
  addPart(shown);
  markHit(hit);
  showSteps();
  article.ariaBusy = "false";
  document.title = `${title} · lipisearch`;
}

function clear() {
  if (article.contains(document.activeElement)) article.focus();
  for (const part of ["title", "facts"]) byId(part).replaceChildren();
  byId("reading-as").hidden = true;
  clearText();
  showSteps();
  hideSimilar();
}

function showFailure(error) {
  const isGone = error.status === 404;
  clear();
  article.ariaBusy = "false";
  say(byId("note"), isGone ? `This document is gone: ${error.message}.` : error.message, "failed");
  byId("retry-document").hidden = !error.isWorthRetrying;
  if (isGone) { // The list behind the dialog may still have it.
    expectResults();
    showResults();
  }
}

export const positionInDocument = () => (dialog.open ? positionInText() : null);

// Every view is fetched anew, so it is never old. A document that has just been opened is scrolled
// to `position`, or else to its matching line. In another script it stays where it was.
export async function showDocument(position = null) {
  const { doc: id, view } = current();
  const [signal, lastId] = [newSignal(), openId];
  openId = id;
  if (id === null) {
    dialog.close();
    hideSimilar();
    if (lastId !== null && !document.activeElement.closest("main")) focusHit(lastId);
    return;
  }
  for (const button of byId("views").children) button.ariaPressed = String(button.value === view);
  if (id !== lastId) clear();
  const isNew = !parts.length;
  if (!isNew) position = positionInText();
  if (!dialog.open) dialog.showModal();
  if (document.activeElement === byId("retry-document")) article.focus();
  byId("retry-document").hidden = true;
  say(byId("note"), "Loading…", "waiting");
  article.ariaBusy = "true";
  try {
    let shown = await fetchPart(position ?? rangeAround(hitOf(id)), signal);
    const wasWaiting = !hitOf(id);
    show(shown, hitOf(id));
    scrollToPosition(position ?? { scrolled: null });
    if (isNew) showSimilar(id);
    await searchEnded(); // A shared link's document does not wait for its search.
    const hit = hitOf(id);
    if (signal.aborted || !hit) return;
    if (!position && hit.position.start >= shown.end && shown.end < shown.length) {
      show((shown = await fetchPart(rangeAround(hit), signal)), hit);
    } else if (wasWaiting) {
      showFacts(shown, hit);
      markHit(hit);
    }
    if (!position) scrollToMark();
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

async function showNextPart(button) {
  if (button.ariaBusy === "true" || article.ariaBusy === "true") return;
  const [{ start, length }, { end }, signal] = [parts[0], parts.at(-1), newSignal()];
  const range = button.id === "earlier" ? { start: start - PART, end: start } : { start: end, end: end + PART };
  showSteps();
  Object.assign(button, { textContent: "Loading…", ariaBusy: "true" });
  try {
    const reply = await fetchPart(range, signal);
    if (reply.length !== length) return showDocument(); // It has changed, so the parts would not join.
    addPart(reply).node.focus({ preventScroll: true });
    markHit(hitOf(openId));
    showSteps();
  } catch (error) {
    if (signal.aborted) return;
    if (!error.isWorthRetrying) return showFailure(error);
    Object.assign(button, { textContent: `${error.message} Try again`, ariaBusy: "false" });
  }
}

dialog.onclose = () => {
  if (current().doc === null || dialog.open) return;
  if (entryNote() === "opened") history.back();
  else go({ doc: null });
};

const change = (changes) => go(changes, { replace: true, note: entryNote() });

watchBackdrop(dialog, article);
byId("close").onclick = () => dialog.close();
byId("retry-document").onclick = () => showDocument();
byId("lang").onchange = (event) => change({ lang: event.target.value || null });
for (const button of byId("views").children) button.onclick = () => change({ view: button.value });
for (const id of Object.keys(STEPS)) byId(id).onclick = () => showNextPart(byId(id));
