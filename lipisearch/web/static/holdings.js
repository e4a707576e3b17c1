// What the index holds: its scripts, languages and fields. "holdingschange" says that it is new.

import { ask, latestOnly } from "./api.js";
import { byId } from "./dom.js";
import { counted } from "./labels.js";

const newSignal = latestOnly();
export let holdings = { scripts: {}, languages: {}, fields: [] };

export const fieldNamed = (name) => holdings.fields.find((field) => field.name === name);
export const isNumeric = (field) => field?.type === "number" || field?.type === "date";

export async function refreshHoldings() {
  const signal = newSignal();
  try {
    const [health, { fields }] = await Promise.all(["health", "fields"].map((x) => ask(`api/${x}`, {}, signal)));
    byId("count").textContent = `${counted(health.documents, "document")} ·`;
    const usable = fields.filter(({ name }) => !/^-|:/.test(name)); // no filter can name the others
    const latest = { scripts: health.scripts, languages: health.languages, fields: usable };
    if (JSON.stringify(latest) === JSON.stringify(holdings)) return;
    holdings = latest;
    dispatchEvent(new Event("holdingschange"));
  } catch (error) {
    if (!signal.aborted) byId("count").textContent = `${error.message} ·`;
  }
}
