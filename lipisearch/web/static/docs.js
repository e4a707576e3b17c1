// The OpenAPI document as a page, with a form to try each route.

import { ask, byId, element } from "./dom.js";

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(", ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  return schema.items ? `list of ${typeOf(schema.items)}` : schema.type;
}

function row(name, schema, required, input) {
  const most = schema.maximum ?? schema.maxLength;
  const notes = [typeOf(schema), required && "required", most && `at most ${most}`];
  const said = element("span", { className: "quiet" }, notes.filter(Boolean).join(", "));
  const description = element("dd", {}, `${schema.description ?? ""} `, said, input);
  return [element("dt", {}, name), description];
}

function route(path, { description, parameters = [], responses }) {
  const output = element("pre", { hidden: true, tabIndex: 0 });
  const rows = parameters.flatMap(({ name, schema, required }) => {
    const placeholder = String(schema.default ?? "");
    return row(name, schema, required, element("input", { name, ariaLabel: name, placeholder }));
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, value]) => value);
    const reply = await ask(path.slice(1), given).catch((error) => ({ error: error.message }));
    Object.assign(output, { hidden: false, textContent: JSON.stringify(reply, null, 2) });
  };
  const gives = typeOf(responses[200].content["application/json"].schema);
  const button = element("button", { className: "chip" }, "Try it");
  return element(
    "section",
    {},
    element("h2", {}, `GET ${path}`),
    element("p", {}, `${description} It gives ${gives}.`),
    element("form", { onsubmit }, element("dl", {}, ...rows), button),
    output,
  );
}

function model([name, { properties }]) {
  const rows = Object.entries(properties).flatMap(([field, schema]) => row(field, schema));
  return element("section", {}, element("h2", {}, name), element("dl", {}, ...rows));
}

const { paths, components } = await ask("openapi.json", {});
byId("api").append(
  ...Object.entries(paths).map(([path, { get }]) => route(path, get)),
  ...Object.entries(components.schemas).map(model),
);
