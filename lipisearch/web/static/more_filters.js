// The form that filters by any field, with or without a facet.

import { byId, element } from "./dom.js";
import { select, valueLabel } from "./facets.js";
import { fieldNamed, holdings, isNumeric } from "./holdings.js";
import { ValueBox, hintFor } from "./typed_values.js";

const SUGGESTED = 6;

const [details, menu, input, list] = ["more-filters", "field", "value", "suggested"].map(byId);
const box = new ValueBox(input, byId("value-note"));

function close() {
  input.value = "";
  details.open = false;
  details.firstElementChild.focus();
}

function suggestion(value) {
  const onclick = () => {
    close();
    select(value, true);
  };
  return element("li", {}, element("button", { type: "button", onclick }, ...valueLabel(value)));
}

function suggest() {
  const field = fieldNamed(menu.value);
  input.placeholder = hintFor(field);
  if (details.open && field && field.type !== "text" && !isNumeric(field)) {
    box.suggest(field.name, SUGGESTED, (values) => list.replaceChildren(...values.map(suggestion)));
  } else {
    box.reset();
    list.replaceChildren();
  }
}

addEventListener("holdingschange", () => {
  const [names, chosen] = [holdings.fields.map((field) => field.name), menu.value];
  byId("side").hidden = byId("narrow").hidden = !names.length;
  if (JSON.stringify([...menu.options].map((x) => x.value)) === JSON.stringify(names)) return;
  menu.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  suggest();
});

details.ontoggle = menu.onchange = input.oninput = suggest;
addEventListener("addresschange", suggest);
byId("filter").onsubmit = async (event) => {
  event.preventDefault();
  if (await box.apply(menu.value, false)) close();
};
