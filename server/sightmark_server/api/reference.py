"""Finishes the OpenAPI document for people: each operation gets a request to copy, and its body's fields in a list."""

import json
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

Node = dict[str, Any]

USUAL_ADDRESS = "http://127.0.0.1:8000"  # the page at /docs puts its own in its place
_USUAL_OPTIONS = ("city", "landmark", "confirm")  # few requests do without them, although they may

DESCRIPTION = """\
Names the landmark in a photo from a signature of a few hundred bytes. This page shows [openapi.json](openapi.json).

## Requests

Each route has a request to copy. The operator's routes need `Authorization: Bearer TOKEN`. Where the operator has set \
search keys, the others under `/v1` need one in the same header. Paths take ids, percent-encoded. Every failure has \
the body `{"error": {"code": "not_found", "message": "..."}}`."""


def for_people(document: Node) -> Node:
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            operation["summary"] = operation["summary"].capitalize()
            for parameter in operation.get("parameters", ()):
                parameter["schema"] = _without_null(parameter["schema"])
            if body := _json_body(operation, document):
                meanings = (f"- `{name}`: {field.get('description', '')}" for name, field in body["properties"].items())
                operation["requestBody"]["description"] = "\n".join([body.get("description", ""), "", *meanings])
            request = " \\\n  ".join(_curl(method, path, operation, body))
            operation["description"] = f"{operation.get('description', '')}\n\n```sh\n{request}\n```".lstrip()
    return document


def _json_body(operation: Node, document: Node) -> Node | None:
    content = operation.get("requestBody", {}).get("content", {}).get("application/json")
    return document["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]] if content else None


def _without_null(schema: Node) -> Node:
    """An address cannot say null: such a parameter is left out."""
    kinds = [kind for kind in schema.get("anyOf", ()) if kind != {"type": "null"}]
    return kinds[0] | {key: value for key, value in schema.items() if key != "anyOf"} if len(kinds) == 1 else schema


def _curl(method: str, path: str, operation: Node, body: Node | None) -> Iterator[str]:
    given = [each for each in operation.get("parameters", ()) if each["required"] or each["name"] in _USUAL_OPTIONS]
    steps, query = (
        {each["name"]: _example(each["schema"]) for each in given if each["in"] == part} for part in ("path", "query")
    )
    address = USUAL_ADDRESS + path.format_map(steps) + (f"?{urlencode(query, doseq=True)}" if query else "")
    yield "curl " + ("" if method == "get" else f"-X {method.upper()} ") + f"'{address}'"
    if operation.get("security") == [{"token": []}]:
        yield '-H "Authorization: Bearer $(sightmark token)"'
    if body:
        values = {name: value for name, field in body["properties"].items() if (value := _example(field)) is not None}
        yield f"--json {shlex.quote(json.dumps(values, ensure_ascii=False))}"
    elif raw := operation.get("requestBody"):
        yield "-F photo=@snapshot.jpg" if "multipart/form-data" in raw["content"] else "--data-binary @snapshot.sig"
    answers = operation["responses"].get("200", {}).get("content", {}).values()
    if any(answer.get("schema", {}).get("format") == "binary" for answer in answers):
        yield "--output download"


def _example(schema: Node) -> Any:
    return schema.get("examples", [None])[0]
