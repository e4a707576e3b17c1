// How the query was read. A click on a reading puts it in the word's place.

import { element } from "./dom.js";

const WORDS = 12;
const READINGS = 3;
const LEAST_SHARE = 0.04;

export function readingOf(q, { words, spans, required, excluded }, choose) {
  const points = [...q];
  const columns = words.slice(0, WORDS).map((word, place) => {
    const [start, end] = spans[place];
    const others = Object.entries(word.readings)
      .filter(([native, share], rank) => native !== word.text && (!rank || share >= LEAST_SHARE))
      .slice(0, READINGS);
    const buttons = others.map(([native]) => {
      const replaced = [...points.slice(0, start), native, ...points.slice(end)].join("");
      const ariaLabel = `Search for ${native} in place of ${word.text}`;
      return element("button", { ariaLabel, onclick: () => choose(replaced) }, native);
    });
    const isLikely = word.label !== "en" && !(word.text in word.readings);
    const typed = element("span", { className: "typed" }, word.text);
    const english = word.label === "en" && element("small", {}, "English");
    return element("div", { className: isLikely ? "word likely" : "word" }, typed, english, ...buttons);
  });
  const conditions = [...required.map((x) => `with ${x}`), ...excluded.map((x) => `without ${x}`)];
  const notes = conditions.map((x) => element("div", { className: "word condition" }, x));
  return [...columns, ...notes];
}
