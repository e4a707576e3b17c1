// The whole document, in a dialog, with its switch of scripts.

import { ask, byId, element, latestOnly } from "./dom.js";
import { facts, languageTag } from "./labels.js";
import { current, go } from "./state.js";

const dialog = byId("document");
const newSignal = latestOnly();
let original = null;

// The numbers of the lines that a hit's snippet is from. They are the same in every script.
function matchingLines(text, hit) {
  const snippet = hit?.highlights.length ? hit.snippet.replace(/^…|…$/g, "") : "";
  const start = snippet ? text.indexOf(snippet) : -1;
  if (start < 0) return [0, 0];
  const first = text.slice(0, start).split("\n").length - 1;
  return [first, first + snippet.split("\n").length];
}

function show(shown, view, hit) {
  const lines = shown.text.split("\n");
  const [first, end] = matchingLines(original.text, hit);
  const match = end > first && element("mark", {}, lines.slice(first, end).join("\n"));
  const before = lines.slice(0, first).map((line) => `${line}\n`).join("");
  const after = (match ? "\n" : "") + lines.slice(end).join("\n");
  const script = { original: shown.script, roman: "roman" }[view];
  const lang = script ? languageTag({ lang: shown.lang, script }) : shown.lang.replace("other", "");
  byId("title").textContent = shown.title || shown.id;
  byId("text").replaceChildren(...[before, match, after].filter(Boolean));
  for (const id of ["title", "text"]) Object.assign(byId(id), { lang, dir: "auto" });
  const isConverted = shown.text !== original.text;
  byId("note").textContent = isConverted ? "Converted automatically. Some words may be wrong." : "";
  const rows = facts(shown.metadata).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  byId("facts").replaceChildren(...rows);
  document.title = `${shown.title || shown.id} · lipisearch`;
  if (match) match.scrollIntoView({ block: "nearest" });
}

// `hit` is a promise of the document's hit, if it has one.
export async function showDocument(hit) {
  const { doc: id, view } = current();
  const signal = newSignal();
  if (id === null) {
    original = null;
    return dialog.close();
  }
  for (const button of byId("views").children) button.ariaPressed = String(button.value === view);
  if (original?.id !== id) {
    for (const part of ["title", "note", "text", "facts"]) byId(part).replaceChildren();
  }
  if (!dialog.open) dialog.showModal();
  const fetched = (script) => ask("api/document", { id, script }, signal);
  try {
    if (original?.id !== id) show((original = await fetched("original")), "original", null);
    const shown = view === "original" ? original : await fetched(view);
    const found = await hit;
    if (!signal.aborted) show(shown, view, found);
  } catch (error) {
    if (!signal.aborted) byId("note").textContent = error.message;
  }
}

dialog.onclose = () => {
  if (current().doc === null || dialog.open) return;
  if (history.state === "opened") history.back();
  else go({ doc: null });
};
dialog.onclick = (event) => event.target === dialog && dialog.close();
byId("close").onclick = () => dialog.close();
for (const button of byId("views").children) {
  button.onclick = () => go({ view: button.value }, { replace: true, note: history.state });
}
