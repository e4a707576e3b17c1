// The filters: a button for each script and language, and a form for the metadata's fields.

import { byId, element } from "./dom.js";
import { NAMES } from "./labels.js";
import { PAGE, current, go } from "./state.js";

let offered = new Map();

const fieldOf = (filter) => filter.split(":")[0];
const set = (filters) => go({ filters, shown: PAGE });

// A document has one script and one language, so choosing another takes the place of the last.
function toggle(filter) {
  const { filters } = current();
  if (filters.includes(filter)) return set(filters.filter((other) => other !== filter));
  set([...filters.filter((other) => fieldOf(other) !== fieldOf(filter)), filter]);
}

export function showFilters() {
  const { filters } = current();
  const focused = document.activeElement.closest("#filters button")?.value;
  const buttons = [...new Set([...offered.keys(), ...filters])].map((value) => {
    const ariaPressed = String(filters.includes(value));
    const properties = { className: "chip", value, ariaPressed, onclick: () => toggle(value) };
    return element("button", properties, offered.get(value) ?? `${value} ✕`);
  });
  byId("filters").replaceChildren(...buttons);
  if (focused) (buttons.find((button) => button.value === focused) ?? byId("q")).focus();
}

export function offerFilters({ scripts, languages, fields }) {
  const choices = Object.entries({ script: scripts, lang: languages })
    .filter(([, counts]) => Object.keys(counts).length > 1)
    .flatMap(([field, counts]) =>
      Object.entries(NAMES[field])
        .filter(([name]) => counts[name])
        .map(([name, shown]) => [`${field}:${name}`, shown]));
  offered = new Map(choices);
  const names = Object.keys(fields).filter((name) => !/^-|:/.test(name));
  byId("field").replaceChildren(...names.map((name) => element("option", {}, name)));
  byId("more-filters").hidden = !names.length;
  showFilters();
}

byId("filter").onsubmit = (event) => {
  event.preventDefault();
  set([...new Set([...current().filters, `${byId("field").value}:${byId("value").value.trim()}`])]);
  byId("value").value = "";
  byId("more-filters").open = false;
  byId("more-filters").firstElementChild.focus();
};
