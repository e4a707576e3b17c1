// Which way a text runs and which language it is tagged with, for fonts and screen readers.
//
// Both go by the script of most of its words. A browser's own guess goes by the first letter, and
// so would turn an Urdu line round if it began with an English name.

import { element, marked } from "./dom.js";
import { LANGUAGES, SCRIPTS } from "./languages.js";

const WORD = /\p{L}[\p{L}\p{M}]*/gu;
const ARABIC_LETTER = /(?=\p{L})\p{Script=Arabic}/u;
const SAMPLED_CHARACTERS = 1000;
const STARTS = Object.entries(SCRIPTS)
  .filter(([, { unicode }]) => unicode)
  .map(([script, { unicode }]) => [script, new RegExp(`^\\p{Script=${unicode}}`, "u")]);

// Of two scripts with as many words, the earlier wins. A text without words has none.
function scriptOf(text) {
  const counts = new Map();
  for (const word of text.slice(0, SAMPLED_CHARACTERS).match(WORD) ?? []) {
    const script = STARTS.find(([, start]) => start.test(word))?.[0] ?? "other";
    counts.set(script, (counts.get(script) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

// The `lang` and `dir` of an element that holds `text`, from a document in the language `lang`.
export function writingOf(text, lang = "other") {
  const [script, own] = [scriptOf(text), LANGUAGES[lang]?.script];
  if (!script || script === "other") return { lang: "", dir: "auto" };
  const usual = script === "roman" ? own && `${lang}-Latn` : SCRIPTS[script].language;
  return { lang: own === script ? lang : (usual ?? ""), dir: script === "arabic" ? "rtl" : "ltr" };
}

// The nodes of a text, with its `spans` in marks. Where it has Urdu, each line gets its own direction.
export function markedLines(text, spans, lang) {
  const points = [...text];
  if (!ARABIC_LETTER.test(text)) return marked(points, spans);
  let end = 0;
  return text.split(/(?<=\n)/).map((line) => {
    const start = end;
    end += [...line].length;
    const writing = scriptOf(line) ? writingOf(line, lang) : {};
    return element("span", { className: "own-line", ...writing }, ...marked(points, spans, start, end));
  });
}

// For a name amid other text where there can be no element, as in a menu.
export const isolated = (text) => (ARABIC_LETTER.test(text) ? `\u2068${text}\u2069` : text);
