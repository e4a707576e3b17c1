// The documents that are like the open one.

import { ask, latestOnly } from "./api.js";
import { byId, element } from "./dom.js";
import { documentLink } from "./hits.js";
import { facts } from "./labels.js";
import { isolated, writingOf } from "./writing.js";

const SHOWN = 5;
const FACTS = 2;

const section = byId("similar");
const newSignal = latestOnly();

function item(hit) {
  const shown = hit.title || hit.snippet || hit.id;
  const name = element("span", writingOf(shown, hit.lang), shown);
  const about = facts(hit.metadata).slice(0, FACTS).map(([, text]) => isolated(text)).join(" · ");
  return element("li", {}, documentLink(hit, null, name, " ", element("small", { className: "quiet" }, about)));
}

export function hideSimilar() {
  newSignal();
  section.hidden = true;
}

// The document can be read without them, so a failure only leaves them out.
export async function showSimilar(id) {
  const signal = newSignal();
  const reply = await ask("api/similar", { id, limit: SHOWN, copies: false }, signal).catch(() => null);
  if (signal.aborted) return;
  section.querySelector("ul").replaceChildren(...(reply?.hits ?? []).map(item));
  section.hidden = !reply?.hits.length;
}
