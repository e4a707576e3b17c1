// A box in which a field's value is typed. The server suggests values and reads ranges.

import { ask, latestOnly } from "./api.js";
import { say } from "./dom.js";
import { isNumeric } from "./holdings.js";
import { fieldOf } from "./labels.js";
import { current, matchingParameters, refine } from "./state.js";

const PAUSE_MS = 90;

export function hintFor(field) {
  if (!isNumeric(field)) return "Any spelling";
  if (field.is_year) return "1960 to 1969, or >1990";
  return field.type === "date" ? "2020-01 to 2020-06, or >2020" : "100 to 500, or >1000";
}

export class ValueBox {
  #newSignal = latestOnly();
  #newCheck = latestOnly();
  #timer = null;

  // `note` is the element that says why a value is refused, or has no suggestions.
  constructor(input, note) {
    Object.assign(this, { input, note });
    input.addEventListener("input", this.#newCheck);
  }

  // Gives up the suggestions that are on their way.
  reset() {
    clearTimeout(this.#timer);
    say(this.note, "");
    this.input.ariaInvalid = null;
    return this.#newSignal();
  }

  // After a pause in typing, calls `show` with the field's values among the present matches.
  suggest(field, limit, show) {
    const signal = this.reset();
    this.#timer = setTimeout(async () => {
      const own = Object.entries({ field, text: this.input.value, limit });
      try {
        const { values } = await ask("api/suggest", [...own, ...matchingParameters(current())], signal);
        show(values);
        if (!values.length) say(this.note, "None like this among the results.");
      } catch (error) {
        if (signal.aborted) return;
        show([]);
        say(this.note, error.message, "failed");
      }
    }, PAUSE_MS);
  }

  // Filters by what is typed, and returns whether it did. A value that the server does not
  // understand stays in the box to be corrected. If `replaces`, the field's other filters go.
  async apply(field, replaces) {
    this.reset();
    const [signal, filter] = [this.#newCheck(), `${field}:${this.input.value.trim()}`];
    try {
      await ask("api/search", { filter, limit: 1, facets: "", total: 0 }, signal);
    } catch (error) {
      if (signal.aborted) return false;
      say(this.note, error.message, "failed");
      this.input.ariaInvalid = String(!error.isWorthRetrying);
      return false;
    }
    const kept = (some) => some.filter((x) => x !== filter && !(replaces && fieldOf(x) === field));
    this.input.value = "";
    refine({ filters: [...kept(current().filters), filter], selected: kept(current().selected) });
    return true;
  }
}
