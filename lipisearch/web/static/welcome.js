// The header's scripts and the opening advice, in the languages that the index holds.

import { byId, element } from "./dom.js";
import { holdings } from "./holdings.js";
import { LANGUAGES, SCRIPTS, commonest } from "./languages.js";
import { writingOf } from "./writing.js";

const SCRIPTS_SHOWN = 3;
// A language of fewer of the documents is not named, since it may only have been mistaken.
const LEAST_SHARE = 0.01;

const having = (table, key) => Object.fromEntries(Object.entries(table).filter(([, x]) => x[key]));
const written = (tag, text, lang) => element(tag, writingOf(text, lang), text);

function showScripts() {
  const scripts = commonest(having(SCRIPTS, "lipi"), holdings.scripts, SCRIPTS_SHOWN);
  const words = scripts.flatMap((name) => [written("bdi", SCRIPTS[name].lipi), " · "]);
  if (scripts.length) byId("scripts").replaceChildren(...words, "lipi");
}

function showAdvice() {
  const total = Object.values(holdings.languages).reduce((a, b) => a + b, 0);
  const counts = Object.fromEntries(Object.entries(holdings.languages).filter(([, n]) => n >= LEAST_SHARE * total));
  const [codes, [first, second]] = [Infinity, 2].map((x) => commonest(having(LANGUAGES, "example"), counts, x));
  if (!first) return;
  const names = new Intl.ListFormat("en-GB", { type: "disjunction" }).format([...codes, "en"].map((x) => LANGUAGES[x].name));
  const pair = (code) => LANGUAGES[code].example.map((text) => written("b", text, code));
  const [[roman, native], [otherRoman, otherNative]] = [pair(first), pair(second ?? first)];
  const back = second ? [otherNative, " finds ", otherRoman] : ["the other way round"];
  byId("advice").replaceChildren(`Type ${names}, in any script. `, roman, " finds ", native, ", and ", ...back, ".");
}

addEventListener("holdingschange", () => {
  showScripts();
  showAdvice();
});
