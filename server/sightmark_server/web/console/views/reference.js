// The API reference, drawn from the server's OpenAPI document.

import { h } from "../../common/dom.js";
import { get } from "../api.js";

/** Text with `code` in backticks. */
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** A value of the schema, put together from its examples. */
function example(schema, document) {
  if (schema.examples) return schema.examples[0];
  if (schema.$ref) return example(document.components.schemas[schema.$ref.split("/").pop()], document);
  if (schema.anyOf) return example(schema.anyOf[0], document);
  if (schema.items) return [example(schema.items, document)];
  if (!schema.properties) return schema.default ?? schema.enum?.[0] ?? schema.type;
  return Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, example(part, document)]));
}

function body(message, document) {
  const schema = message.content?.["application/json"]?.schema;
  if (schema) return h("pre", {}, JSON.stringify(example(schema, document), null, 2));
  return message.content && h("p.muted", {}, Object.keys(message.content).join(" or "));
}

const terms = (pairs) =>
  h(
    "dl.terms",
    {},
    pairs.map(([term, text]) => [h("dt", {}, h("code", {}, term)), h("dd", {}, text)]),
  );

function operation(
  { method, path, summary, description, parameters = [], requestBody, responses, security },
  document,
) {
  const answers = Object.entries(responses);
  const success = answers.find(([status]) => status < 300)[1];
  const needsToken = security?.some((scheme) => "token" in scheme);
  return h(
    "details.card",
    {},
    h(
      "summary",
      {},
      h("code", {}, h("b", {}, method.toUpperCase()), ` ${path}`),
      h("small", {}, summary, needsToken && " · token"),
    ),
    h(
      "div.stack",
      {},
      description && h("p", {}, prose(description)),
      parameters.length > 0 && [
        h("h3", {}, "Parameters"),
        terms(parameters.map((one) => [one.name, prose(one.description)])),
      ],
      requestBody && [
        h("h3", {}, "Body"),
        requestBody.description && h("p", {}, prose(requestBody.description)),
        body(requestBody, document),
      ],
      h("h3", {}, "Responses"),
      body(success, document),
      terms(answers.map(([status, response]) => [status, prose(response.description)])),
    ),
  );
}

export async function referenceView() {
  const document = await get("/openapi.json");
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => ({ method, path, ...details })),
  );
  const sections = Object.entries(Object.groupBy(operations, ({ tags }) => tags[0])).map(([tag, group]) =>
    h(
      "section.operations",
      {},
      h("h2", {}, tag),
      group.map((one) => operation(one, document)),
    ),
  );
  const head = h("div.row", {}, h("h1", {}, "API"), h("a", { href: "openapi.json" }, "openapi.json"));
  return { title: "API", content: [head, h("p.prose", {}, prose(document.info.description)), sections] };
}
