// Building elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// A link within the page. A plain click calls `follow`, and others open `href` as usual.
export function pageLink(href, follow, properties, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  };
  return element("a", { href, onclick, ...properties }, ...children);
}

// `points` is the text as an array, since the API counts code points and JavaScript UTF-16 units.
// Gives its part from `from` to `to`, with the sorted `spans` in marks.
export function marked(points, spans, from = 0, to = points.length) {
  const pieces = [];
  let done = from;
  for (const span of spans) {
    const [start, end] = [Math.max(span[0], done), Math.min(span[1], to)];
    if (start >= end) continue;
    pieces.push(points.slice(done, start).join(""));
    pieces.push(element("mark", {}, points.slice(start, end).join("")));
    done = end;
  }
  return [...pieces, points.slice(done, to).join("")];
}

// Writes a line of status. Its `kind` is "waiting", "failed" or nothing, and decides its look.
export function say(node, message, kind = "") {
  if (node.textContent !== message) node.textContent = message;
  node.dataset.kind = kind;
}
