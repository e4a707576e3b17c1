// A hit's card.

import { element, pageLink } from "./dom.js";
import { fieldLabel } from "./labels.js";
import { SCRIPTS } from "./languages.js";
import { metadataOf } from "./metadata.js";
import { address, go } from "./state.js";
import { markedLines, writingOf } from "./writing.js";

const FACTS = 4;
const LONGEST_FACT = 60;

// `note` goes with the entry of the history, and tells how the document's dialog is closed.
export function documentLink(hit, note, ...children) {
  const changes = { doc: hit.id, lang: null };
  const node = pageLink(address(changes), () => go(changes, { note }), {}, ...children);
  node.dataset.id = hit.id;
  return node;
}

// The first few short values, and any that the query matched or that the hits are sorted by.
function about(hit) {
  const all = metadataOf(hit, hit.metadata_highlights);
  const first = all.filter((fact) => fact.text.length <= LONGEST_FACT).slice(0, FACTS);
  const sortedBy = fieldLabel(hit.sortedBy?.replace(/^-|:(asc|desc)$/g, "") ?? "").toLowerCase();
  const shown = all.filter((x) => first.includes(x) || x.isMatched || fieldLabel(x.key).toLowerCase() === sortedBy);
  const items = shown.map(({ key, nodes }) =>
    element("span", {}, element("small", {}, fieldLabel(key)), " ", element("bdi", {}, ...nodes()), " "));
  const script = element("span", {}, SCRIPTS[hit.script].name, " ");
  const partial = hit.isPartial && element("em", {}, "Partial match");
  return element("p", { className: "about quiet" }, ...items, script, partial);
}

function card(hit) {
  const written = (tag, className, text, spans) =>
    element(tag, { className, ...writingOf(text, hit.lang) }, ...markedLines(text, spans, hit.lang));
  const title = hit.title && written("h2", "", hit.title, hit.title_highlights);
  const line = written("p", "line", hit.snippet || (hit.title ? "" : hit.id), hit.highlights);
  return [documentLink(hit, "opened", title, line), about(hit)];
}

function copies(hit) {
  if (!hit.copies) return null;
  const scripts = [...new Set(hit.copies.map((copy) => SCRIPTS[copy.script].name))].join(", ");
  const count = hit.copies.length === 1 ? "1 more copy" : `${hit.copies.length} more copies`;
  const items = hit.copies.map((copy) => element("li", {}, ...card(copy)));
  const summary = element("summary", {}, `${count}: ${scripts}`);
  return element("details", {}, summary, element("ul", {}, ...items));
}

export function hitItem(hit) {
  const item = element("li", { className: hit.isPartial ? "partial" : "" }, ...card(hit), copies(hit));
  item.dataset.id = hit.id;
  // A click on any other part of a card opens it too.
  item.onclick = ({ target }) => {
    if (!target.closest("a, summary")) target.closest("li").querySelector("a").click();
  };
  return item;
}
