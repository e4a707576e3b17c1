// The row of filters: those that are active, and a button for each script and language.

import { byId, element } from "./dom.js";
import { labelOfValue } from "./facets.js";
import { holdings } from "./holdings.js";
import { NAMES, fieldLabel, fieldOf } from "./labels.js";
import { current, refine } from "./state.js";

let shownButtons = null;

// The label of each script and language that the index has documents in, by its filter.
function offeredFilters() {
  const choices = Object.entries({ script: holdings.scripts, lang: holdings.languages })
    .filter(([, counts]) => Object.keys(counts).length > 1)
    .flatMap(([field, counts]) =>
      Object.entries(NAMES[field])
        .filter(([name]) => counts[name])
        .map(([name, shown]) => [`${field}:${name}`, shown]));
  return new Map(choices);
}

// A document has one script and one language, so choosing another takes the place of the last.
function toggle(filter) {
  const { filters, selected } = current();
  const without = (some) => some.filter((other) => other !== filter);
  if ([...filters, ...selected].includes(filter)) refine({ filters: without(filters), selected: without(selected) });
  else refine({ filters: [...filters.filter((other) => fieldOf(other) !== fieldOf(filter)), filter] });
}

function button([value, label], isActive) {
  const [ariaPressed, onclick] = [String(isActive), () => toggle(value)];
  return element("button", { className: "chip", value, ariaPressed, onclick }, element("span", {}, label));
}

// The active filters come first. Buttons that are still right stay, since one may be half clicked.
export function showFilters() {
  const [{ filters, selected }, offered] = [current(), offeredFilters()];
  const active = new Map([
    ...filters.map((x) => [x, offered.get(x) ?? x]),
    ...selected.map((x) => [x, `${fieldLabel(fieldOf(x))}: ${labelOfValue(x)}`]),
  ]);
  const wanted = JSON.stringify([[...active], [...offered]]);
  if (wanted === shownButtons) return;
  shownButtons = wanted;
  const focused = document.activeElement.closest("#filters button")?.value;
  const first = [...active].map((choice) => button(choice, true));
  const others = [...offered].filter(([x]) => !active.has(x)).map((choice) => button(choice, false));
  byId("filters").replaceChildren(...first, element("div", { className: "offered" }, ...others));
  if (focused) ([...first, ...others].find((x) => x.value === focused) ?? byId("q")).focus();
}

addEventListener("holdingschange", showFilters);
