// The open document's text. A long one comes in parts, each a reply of the API that says from
// where to where it reaches in the original.

import { byId, element } from "./dom.js";
import { markedLines } from "./writing.js";

const text = byId("text");
const article = text.closest("article");
// In the order of the text, each with its `node`.
export let parts = [];

const nodesOf = (part, spans) => markedLines(part.text, spans, part.lang);

// The hit's snippet within the part, as a range of its pieces between white space. Those are the
// same in every script. It is empty if the snippet is elsewhere, or the document has changed.
function matchingPieces(part, hit) {
  const original = part.original_text ?? part.text;
  const snippet = hit?.highlights.length ? hit.snippet.replace(/^…|…$/g, "") : "";
  if (!snippet || hit.position.start < part.start || hit.position.start >= part.end) return [0, 0];
  const near = [...original].slice(0, hit.position.start - part.start).join("").length;
  const start = original.lastIndexOf(snippet, near);
  if (start < 0) return [0, 0];
  const first = original.slice(0, start).split(/(\s)/).length - 1;
  return [first, first + snippet.split(/(\s)/).length];
}

export function markHit(hit) {
  for (const part of parts) {
    const [first, end] = matchingPieces(part, hit);
    if (first === end || part.node.querySelector("mark")) continue;
    const pieces = part.text.split(/(\s)/);
    const span = [first, end].map((count) => [...pieces.slice(0, count).join("")].length);
    part.node.replaceChildren(...nodesOf(part, [span]));
  }
}

export function clearText() {
  parts = [];
  text.replaceChildren();
}

// What is being read stays where it is on the screen.
export function addPart(reply) {
  const part = { ...reply, node: element("div", { tabIndex: -1 }, ...nodesOf(reply, [])) };
  const anchor = parts[0]?.node;
  const top = anchor?.getBoundingClientRect().top;
  parts = [...parts, part].sort((a, b) => a.start - b.start);
  text.insertBefore(part.node, parts[parts.indexOf(part) + 1]?.node ?? null);
  if (anchor) article.scrollTop += anchor.getBoundingClientRect().top - top;
  return part;
}

// The part at the top of the dialog, and how far it has scrolled out, as a fraction of its height.
// Unlike a number of pixels, that also holds in another script.
export function positionInText() {
  const edge = article.getBoundingClientRect().top;
  const part = parts.find((x) => x.node.getBoundingClientRect().bottom > edge) ?? parts.at(-1);
  if (!part) return null;
  const { top, height } = part.node.getBoundingClientRect();
  return { start: part.start, end: part.end, scrolled: article.scrollTop ? (edge - top) / (height || 1) : null };
}

export function scrollToPosition({ scrolled }) {
  const { top, height } = parts[0].node.getBoundingClientRect();
  if (scrolled === null) article.scrollTop = 0;
  else article.scrollTop += Math.round(top + scrolled * height - article.getBoundingClientRect().top);
}

export function scrollToMark() {
  const mark = text.querySelector("mark");
  const isBelow = mark?.getBoundingClientRect().bottom > article.getBoundingClientRect().bottom;
  if (isBelow) mark.scrollIntoView({ block: "center" });
}
