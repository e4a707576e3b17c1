// The parts of the query, as the best hit explains them: a line, names, and words that it lacks.

import { box } from "./box.js";
import { byId, element } from "./dom.js";
import { fieldLabel, fieldOf } from "./labels.js";
import { current, refine } from "./state.js";

const KINDS = new Map([["title", "Title"], ["text", "Line"], [null, "Not matched"]]);

const row = byId("parts");

// The name leaves the query, and becomes a filter.
function useAsFilter(q, { start, end }, filter) {
  const points = [...q];
  const rest = `${points.slice(0, start).join("")} ${points.slice(end).join("")}`.trim().replace(/ +/g, " ");
  const others = current().selected.filter((other) => fieldOf(other) !== fieldOf(filter));
  box.focus({ preventScroll: true });
  refine({ q: rest && `${rest} `, selected: [...others, filter] });
}

function partItem(q, part, hit) {
  const kind = KINDS.get(part.field) ?? fieldLabel(part.field);
  const children = [element("small", {}, kind), " ", element("bdi", {}, part.value ?? part.text)];
  const links = Object.values(hit.links).flat().filter((link) => fieldOf(link.filter) === part.field);
  const link = links.find((x) => x.text === part.value) ?? links.find((x) => x.text.includes(part.value));
  if (!link) return element("span", { className: part.field ? "part" : "part unmatched" }, ...children);
  const title = `Show only this ${kind.toLowerCase()}`;
  const onclick = () => useAsFilter(q, part, link.filter);
  return element("button", { className: "part", title, onclick }, ...children);
}

// A query that is all one line or title needs no explaining.
export function showParts(q, { query, hits, is_close }) {
  const [parts, hit] = [is_close ? query.parts : [], hits[0]];
  const isMixed = parts.some((part) => part.field !== "title" && part.field !== "text");
  if (row.contains(document.activeElement)) box.focus({ preventScroll: true });
  row.replaceChildren(...(isMixed ? parts : []).map((part) => partItem(q, part, hit)));
  [row.hidden, row.inert] = [!isMixed, false];
}
