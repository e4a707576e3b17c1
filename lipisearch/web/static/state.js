// All that the page shows is in its address, so that links and the back button work.

export const PAGE = 10;
const MOST = 1000;
export const VIEWS = ["original", "native", "roman"];

export function current() {
  const own = new URLSearchParams(location.search);
  return {
    q: own.get("q") ?? "",
    filters: own.getAll("filter"),
    shown: Math.min(Math.max(parseInt(own.get("n")) || PAGE, PAGE), MOST),
    doc: own.get("doc"),
    view: VIEWS.find((view) => view === own.get("view")) ?? VIEWS[0],
  };
}

export function address(changes) {
  const { q, filters, shown, doc, view } = { ...current(), ...changes };
  const own = new URLSearchParams(q ? { q } : {});
  for (const filter of filters) own.append("filter", filter);
  if (shown > PAGE) own.set("n", shown);
  if (doc !== null) own.set("doc", doc);
  if (view !== VIEWS[0]) own.set("view", view);
  return location.pathname + (String(own) && `?${own}`);
}

// `note` stays with the new entry of the history.
export function go(changes, { replace = false, note = null } = {}) {
  history[replace ? "replaceState" : "pushState"](note, "", address(changes));
  dispatchEvent(new Event("addresschange"));
}
