// A document's metadata, with the matched names marked, and a link on each name to all that have it.

import { marked, pageLink } from "./dom.js";
import { facts } from "./labels.js";
import { PAGE, address, go } from "./state.js";

const WORD_CHARACTER = /[\p{L}\p{M}\p{N}]/u;

// Where `name` first stands as whole words in `points`, at or after `from`; or null.
function spanOf(points, name, from = 0) {
  const wanted = [...name.replace(/\s+/g, " ")];
  const joins = (place) => [points[place - 1], points[place]].every((x) => x && WORD_CHARACTER.test(x));
  for (let start = from; wanted.length && start + wanted.length <= points.length; start++) {
    const end = start + wanted.length;
    if (wanted.every((x, i) => x === points[start + i]) && !joins(start) && !joins(end)) return [start, end];
  }
  return null;
}

function valueLink(filter, children) {
  const changes = { q: "", filters: [], selected: [filter], shown: PAGE, doc: null };
  const follow = () => {
    go(changes);
    scrollTo(0, 0);
  };
  return pageLink(address(changes), follow, { className: "value" }, ...children);
}

function pieces(text, links, highlights) {
  const points = [...(links.length || highlights.length ? text.replace(/\s+/g, " ") : text)];
  const marks = highlights.map((name) => spanOf(points, name)).filter(Boolean).sort((a, b) => a[0] - b[0]);
  const nodes = [];
  let done = 0;
  for (const link of links) {
    const span = spanOf(points, link.text, done);
    if (!span) continue;
    nodes.push(...marked(points, marks, done, span[0]), valueLink(link.filter, marked(points, marks, ...span)));
    done = span[1];
  }
  return [...nodes, ...marked(points, marks, done)];
}

// For each key of a hit's or a document's metadata: its `text`, and a function that makes its nodes.
export function metadataOf({ metadata, links }, highlights = {}) {
  const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : []);
  return facts(metadata).map(([key, text]) => ({
    key,
    text,
    isMatched: own(highlights, key).length > 0,
    nodes: () => pieces(text, own(links, key), own(highlights, key)),
  }));
}
