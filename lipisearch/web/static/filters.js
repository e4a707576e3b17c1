// The row of filters: those that are active, and a button for each script and language.

import { byId, element } from "./dom.js";
import { labelOfValue } from "./facets.js";
import { holdings } from "./holdings.js";
import { fieldLabel, fieldOf } from "./labels.js";
import { LANGUAGES, SCRIPTS, commonest } from "./languages.js";
import { current, refine } from "./state.js";
import { isolated } from "./writing.js";

// Of more scripts or languages than the first number, the commonest get buttons until all are asked for.
const [MOST_UNFOLDED, COMMONEST] = [4, 3];
const KINDS = { script: [SCRIPTS, "scripts"], lang: [LANGUAGES, "languages"] };

let shownButtons = null;
// The field whose buttons are all shown.
let unfolded = null;

// For each field with a choice: its filters that have buttons, and how many others there are.
function offers(active) {
  return Object.entries(KINDS).flatMap(([field, [table, kind]]) => {
    const inactive = (most) =>
      commonest(table, holdings[kind], most).map((name) => `${field}:${name}`).filter((x) => !active.has(x));
    const held = commonest(table, holdings[kind]).length;
    if (held < 2) return [];
    const few = inactive(held > MOST_UNFOLDED ? COMMONEST : held);
    const others = inactive(held).filter((x) => !few.includes(x));
    return [{ field, filters: field === unfolded ? [...few, ...others] : few, others: others.length }];
  });
}

// The name of a script or a language, or else the filter as it was typed.
function labelOf(filter) {
  const [field, name] = [fieldOf(filter), filter.slice(fieldOf(filter).length + 1)];
  const known = Object.hasOwn(KINDS, field) && KINDS[field][0][name]?.name;
  return known || (name ? `${isolated(field)}:${isolated(name)}` : filter);
}

// A document has one script and one language, so choosing another takes the place of the last.
function toggle(filter) {
  const { filters, selected } = current();
  const without = (some) => some.filter((other) => other !== filter);
  unfolded = null;
  if ([...filters, ...selected].includes(filter)) refine({ filters: without(filters), selected: without(selected) });
  else refine({ filters: [...filters.filter((other) => fieldOf(other) !== fieldOf(filter)), filter] });
}

function button(value, label, isActive) {
  const [ariaPressed, onclick] = [String(isActive), () => toggle(value)];
  const lang = fieldOf(value) === "script" && SCRIPTS[value.slice("script:".length)]?.language;
  return element("button", { className: "chip", value, ariaPressed, onclick }, element("span", lang ? { lang } : {}, label));
}

function foldButton({ field, others }) {
  const [isOpen, kind] = [field === unfolded, KINDS[field][1]];
  const onclick = () => {
    unfolded = isOpen ? null : field;
    showFilters();
  };
  const label = isOpen ? `Fewer ${kind}` : `${others} more ${others > 1 ? kind : kind.slice(0, -1)}`;
  return element("button", { className: "chip fold", value: field, ariaExpanded: String(isOpen), onclick }, label);
}

// The active filters come first. Buttons that are still right stay, since one may be half clicked.
export function showFilters() {
  const { filters, selected } = current();
  const active = new Map([
    ...filters.map((x) => [x, labelOf(x)]),
    ...selected.map((x) => [x, `${isolated(fieldLabel(fieldOf(x)))}: ${isolated(labelOfValue(x))}`]),
  ]);
  const offered = offers(active);
  const wanted = JSON.stringify([[...active], offered]);
  if (wanted === shownButtons) return;
  shownButtons = wanted;
  const focused = document.activeElement.closest("#filters button")?.value;
  const first = [...active].map((choice) => button(...choice, true));
  const others = offered.flatMap((offer) => [
    ...offer.filters.map((x) => button(x, labelOf(x), false)),
    ...(offer.others ? [foldButton(offer)] : []),
  ]);
  byId("filters").replaceChildren(...first, element("div", { className: "offered" }, ...others));
  const withValue = (value) => [...first, ...others].find((x) => x.value === value);
  if (focused) (withValue(focused) ?? withValue(fieldOf(focused)) ?? byId("q")).focus();
}

addEventListener("holdingschange", showFilters);
