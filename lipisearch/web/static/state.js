// All that the page shows is in its address, so that links and the back button work.

export const PAGE = 10;
const MOST = 1000;
export const VIEWS = ["original", "native", "roman"];

export function current() {
  const own = new URLSearchParams(location.search);
  return {
    q: own.get("q") ?? "",
    filters: own.getAll("filter"),
    selected: own.getAll("select"), // facets' values, of which one for each field must hold
    sort: own.get("sort"), // null leaves it to the site, and "" asks for none
    isTranslated: own.get("translate") !== "0",
    shown: Math.min(Math.max(parseInt(own.get("n")) || PAGE, PAGE), MOST),
    doc: own.get("doc"),
    view: VIEWS.find((view) => view === own.get("view")) ?? VIEWS[0],
    lang: own.get("lang"), // of the open document's Roman words, if the reader has chosen one
  };
}

export function address(changes) {
  const { q, filters, selected, sort, isTranslated, shown, doc, view, lang } = { ...current(), ...changes };
  const own = new URLSearchParams(q ? { q } : {});
  for (const filter of filters) own.append("filter", filter);
  for (const filter of selected) own.append("select", filter);
  if (sort !== null) own.set("sort", sort);
  if (!isTranslated) own.set("translate", 0);
  if (shown > PAGE) own.set("n", shown);
  if (doc !== null) own.set("doc", doc);
  if (view !== VIEWS[0]) own.set("view", view);
  if (lang !== null && doc !== null) own.set("lang", lang);
  return location.pathname + (String(own) && `?${own}`);
}

// The API's parameters that decide which documents match.
export function matchingParameters({ q, filters, selected, isTranslated }) {
  return [
    ["q", q],
    ...filters.map((filter) => ["filter", filter]),
    ...selected.map((filter) => ["select", filter]),
    ...(isTranslated ? [] : [["translate", 0]]),
    ["prefix", 1],
  ];
}

// Each entry of the history has an id, under which its scroll position (see position.js) is kept.
let entry = history.state?.id;

function write(method, url, note) {
  if (method === "pushState" || !entry) entry = Math.random().toString(36).slice(2);
  history[method]({ id: entry, note }, "", url);
}

export const entryId = () => entry;
export const entryNote = () => history.state?.note;

// Changes the address and nothing else. `note` stays with the entry of the history.
export function record(changes, { replace = false, note = null } = {}) {
  if (!replace) dispatchEvent(new Event("entryleave"));
  write(replace ? "replaceState" : "pushState", address(changes), note);
}

// Changes the address, and shows what it asks for.
export function go(changes, options) {
  record(changes, options);
  dispatchEvent(new Event("addresschange"));
}

// Shows the first page of a changed search.
export const refine = (changes) => go({ ...changes, shown: PAGE });

if (!entry) write("replaceState", location.href, null);
addEventListener("popstate", () => {
  dispatchEvent(new Event("entryleave"));
  entry = history.state?.id;
  dispatchEvent(new Event("entryreturn"));
});
