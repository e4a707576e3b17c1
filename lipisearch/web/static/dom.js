// Building elements, and asking the API. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// The reply's JSON. An error has a message that can be shown.
export async function ask(path, parameters, signal) {
  let reply;
  try {
    reply = await fetch(`${path}?${new URLSearchParams(parameters)}`, { signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  }
  if (reply.ok) return reply.json();
  const { error } = await reply.json().catch(() => ({}));
  throw new Error(error ?? `The server answered with status ${reply.status}.`);
}

// Returns a function that gives a new signal, and aborts the one before.
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
