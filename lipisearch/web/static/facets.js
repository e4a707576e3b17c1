// The facets: for each of a few fields, its commonest values among the matches, with counts.

import { byId, element } from "./dom.js";
import { fieldNamed, isNumeric } from "./holdings.js";
import { counted, fieldLabel, fieldOf, numeral } from "./labels.js";
import { current, refine } from "./state.js";
import { ValueBox, hintFor } from "./typed_values.js";

export const FACET_SIZE = 6;
const SUGGESTED = 8;
const EXPANDED = 50;

// By field. A facet's elements outlive a search, so that what is typed or focused in it stays.
const facets = new Map();
const labels = new Map();

// `Lata` for `singer:="Lata"`, and `1960–1969` for a range that a facet has offered.
export function labelOfValue(filter) {
  return labels.get(filter) ?? filter.slice(fieldOf(filter).length + 1).replace(/^="(.*)"$|^=(.*)$/s, "$1$2");
}

export function valueLabel({ value, count }) {
  const number = element("span", { className: "count" }, numeral(count));
  return [element("bdi", {}, value), " ", number];
}

// Ticks or unticks a value. `listed` is the field's values in the last reply.
export function select(value, isWanted, listed = []) {
  const { filters, selected } = current();
  const isOther = (filter) => fieldOf(filter) !== fieldOf(value.filter);
  // The address may name the value by another spelling than the facet's. The facet's then replace it.
  const isRespelled = !isWanted && !selected.includes(value.filter);
  const before = isRespelled
    ? [...selected.filter(isOther), ...listed.filter((x) => x.selected).map((x) => x.filter)]
    : selected;
  const others = before.filter((filter) => filter !== value.filter);
  labels.set(value.filter, value.value);
  refine({ filters: filters.filter(isOther), selected: isWanted ? [...others, value.filter] : others });
}

class Facet {
  values = [];
  #isExpanded = false;
  #listed = null;

  constructor(field) {
    this.field = field;
    this.list = element("ul");
    this.input = element("input", { dir: "auto", maxLength: 200, autocomplete: "off", autocapitalize: "off", spellcheck: false });
    this.more = element("button", { type: "button", className: "plain" });
    const note = element("p", { role: "status" });
    this.box = new ValueBox(this.input, note);
    const legend = element("legend", {}, fieldLabel(field));
    this.node = element("form", {}, element("fieldset", {}, legend, this.input, note, this.list, this.more));
    this.input.oninput = () => this.show();
    this.more.onclick = () => {
      this.#isExpanded = !this.#isExpanded;
      this.show();
    };
    this.node.onsubmit = async (event) => {
      event.preventDefault();
      if (this.input.value.trim()) await this.box.apply(field, true);
    };
  }

  show() {
    const [field, isTyped] = [fieldNamed(this.field), Boolean(this.input.value.trim())];
    const [hasRanges, mayHaveMore] = [isNumeric(field), this.values.length >= FACET_SIZE];
    const name = fieldLabel(this.field).toLowerCase();
    this.input.placeholder = hasRanges ? hintFor(field) : `Find ${name}`;
    this.input.ariaLabel = hasRanges ? `Range of ${name}` : `Find ${name}`;
    const isInUse = (control) => document.activeElement === control;
    this.input.hidden = !(hasRanges || mayHaveMore || isTyped || isInUse(this.input));
    this.more.hidden = hasRanges || isTyped || !mayHaveMore;
    this.more.textContent = this.#isExpanded ? "Fewer" : "More";
    this.more.ariaLabel = `${this.more.textContent} of ${name}`;
    this.node.hidden = !this.values.length && !this.node.contains(document.activeElement);
    if (!hasRanges && (isTyped || this.#isExpanded)) {
      this.box.suggest(this.field, isTyped ? SUGGESTED : EXPANDED, (values) => this.#list(values));
    } else {
      this.box.reset();
      this.#list(this.values);
    }
  }

  // Boxes that are still right stay, since one may be half clicked.
  #list(values) {
    const wanted = JSON.stringify(values.map(({ filter, count }) => [filter, count]));
    const focused = this.list.contains(document.activeElement) && document.activeElement.value;
    if (wanted !== this.#listed) this.list.replaceChildren(...values.map((value) => this.#item(value)));
    this.#listed = wanted;
    const boxes = [...this.list.querySelectorAll("input")];
    for (const [place, box] of boxes.entries()) box.checked = values[place].selected;
    if (focused) (boxes.find((box) => box.value === focused) ?? boxes[0])?.focus({ preventScroll: true });
  }

  #item(value) {
    const ariaLabel = `${value.value}, ${counted(value.count, "result")}`;
    const box = element("input", { type: "checkbox", value: value.filter, ariaLabel });
    box.onchange = () => {
      this.input.value = "";
      select(value, box.checked, this.values);
    };
    return element("li", {}, element("label", {}, box, ...valueLabel(value)));
  }
}

// `counts` is the API's facets. After a failure there are none, and only the ticked values stay.
export function showFacets(counts) {
  if (!counts) {
    for (const facet of facets.values()) facet.values = facet.values.filter((x) => current().selected.includes(x.filter));
  } else {
    const fields = Object.keys(counts);
    if (JSON.stringify(fields) !== JSON.stringify([...facets.keys()])) {
      const kept = fields.map((field) => [field, facets.get(field) ?? new Facet(field)]);
      facets.clear();
      for (const [field, facet] of kept) facets.set(field, facet);
      byId("facets").replaceChildren(...kept.map(([, facet]) => facet.node));
    }
    for (const [field, facet] of facets) facet.values = counts[field];
  }
  for (const facet of facets.values()) {
    for (const { filter, value } of facet.values) labels.set(filter, value);
    facet.show();
  }
}

addEventListener("holdingschange", () => facets.forEach((facet) => facet.show()));
