// The OpenAPI document as a page, with a form to try each route.

import { ask, latestOnly, parsed, send, urlOf } from "./api.js";
import { byId, element, say } from "./dom.js";
import "./guards.js";

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.enum) return schema.enum.join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.additionalProperties?.type) return `object of ${typeOf(schema.additionalProperties)}`;
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  return schema.items ? `list of ${typeOf(schema.items)}` : schema.type;
}

function row(name, schema, required, ...inputs) {
  const most = schema.maximum ?? schema.maxLength ?? (schema.items && schema.maxItems);
  const notes = [typeOf(schema), required && "required", most && `at most ${most}`];
  const said = element("span", { className: "quiet" }, notes.filter(Boolean).join(", "));
  const description = element("dd", {}, `${schema.description ?? ""} `, said, ...inputs);
  return [element("dt", {}, name), description];
}

// A parameter that may be repeated gets a new empty box whenever its last one is filled.
function input(name, schema, number = 1) {
  const ariaLabel = number > 1 ? `${name} ${number}` : name;
  const box = element("input", { name, ariaLabel, dir: "auto", placeholder: String(schema.default ?? "") });
  if (schema.type === "array") {
    box.addEventListener("input", () => box.after(input(name, schema, number + 1)), { once: true });
  }
  return box;
}

function route(path, { description, parameters = [], responses }) {
  const rows = parameters.flatMap(({ name, schema: { anyOf, ...rest }, required }) => {
    const schema = { ...anyOf?.[0], ...rest }; // a parameter is null only by being left out
    return row(name, schema, required, input(name, schema));
  });
  const link = element("a", { className: "url" });
  const status = element("p", { role: "status" });
  const output = element("pre", { hidden: true, tabIndex: 0 });
  const newSignal = latestOnly();
  // An empty box is left out, unless its parameter is required.
  const isSent = ([name, value]) => value || parameters.some((x) => x.name === name && x.required);
  const onsubmit = async (event) => {
    event.preventDefault();
    const signal = newSignal();
    link.href = urlOf(path.slice(1), [...new FormData(event.target)].filter(isSent));
    link.textContent = link.href;
    output.hidden = true;
    say(status, "Waiting…", "waiting");
    try {
      const reply = await send(link.href, signal);
      const json = parsed(reply.text);
      say(status, `Status ${reply.status} ${reply.statusText}`, reply.status === 200 ? "" : "failed");
      output.textContent = json ? JSON.stringify(json, null, 2) : reply.text;
      output.hidden = false;
    } catch (error) {
      if (!signal.aborted) say(status, error.message, "failed");
    }
  };
  const gives = typeOf(responses[200].content["application/json"].schema);
  const button = element("button", { className: "chip" }, "Try it");
  return element(
    "section",
    {},
    element("h2", {}, `GET ${path}`),
    element("p", {}, `${description} It gives ${gives}.`),
    element("form", { onsubmit }, element("dl", {}, ...rows), button),
    element("p", {}, link),
    status,
    output,
  );
}

function model([name, { properties }]) {
  const rows = Object.entries(properties).flatMap(([field, schema]) => row(field, schema));
  return element("section", {}, element("h2", {}, name), element("dl", {}, ...rows));
}

try {
  const { paths, components } = await ask("openapi.json", {});
  byId("api").append(
    ...Object.entries(paths).map(([path, { get }]) => route(path, get)),
    ...Object.entries(components.schemas).map(model),
  );
} catch (error) {
  byId("api").append(element("p", { role: "alert" }, error.message));
}
