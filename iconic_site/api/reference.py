"""The schema, laid out for the page that documents it. That page needs no script."""

import json
import re
from collections import defaultdict
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from iconic_site.api.repeats import KEY

Node = dict[str, Any]


def reference(schema: Node) -> dict[str, Any]:
    shapes, sections = schema["components"]["schemas"], defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, details in methods.items():
            sections[details["tags"][0]].append(_endpoint(method, path, details, shapes))
    # The shapes of queries are only ever shown as parameters.
    used = set(re.findall(r'schemas/(\w+)"', json.dumps(schema)))
    return {
        "sections": list(sections.items()),
        "shapes": [(name, _fields(shapes[name])) for name in sorted(used)],
    }


def _endpoint(method: str, path: str, details: Node, shapes: Node) -> dict[str, Any]:
    query = [one for one in details["parameters"] if one["name"] != KEY]
    fields = [_field(one["name"], one["schema"], one.get("required"), one["in"]) for one in query]
    content = details.get("requestBody", {}).get("content", {})
    if name := re.search(r'schemas/(\w+)"', json.dumps(content)):
        fields += _fields(shapes[name[1]], "body")
    status, reply = next(iter(details["responses"].items()))
    return {
        "id": details["operationId"],
        "method": method.upper(),
        "path": path,
        "summary": details["summary"],
        "text": _prose(details.get("description", "")),
        "admins_only": details["x-role"] == "admin",
        "fields": fields,
        "status": status,
        "reply": _either(
            _type(one["schema"]) if kind == "application/json" else kind
            for kind, one in reply.get("content", {}).items()
        ),
    }


def _fields(shape: Node, place: str = "") -> list[dict[str, Any]]:
    required, properties = shape.get("required", ()), shape.get("properties", {})
    return [_field(name, node, name in required, place) for name, node in properties.items()]


def _field(name: str, node: Node, required: bool | None, place: str) -> dict[str, Any]:
    has_default = node.get("default") not in (None, "", [], {})
    return {
        "name": name,
        "place": place,
        "required": required and place,
        "type": _type(node),
        "default": json.dumps(node["default"]) if has_default else "",
        "text": _prose(node.get("description", "")),
    }


def _type(node: Node) -> SafeString:
    if name := node.get("$ref", "").rpartition("/")[2]:
        return format_html('<a href="#shape-{0}">{0}</a>', name)
    if choices := node.get("anyOf") or node.get("allOf"):
        return _either(map(_type, choices))
    if "enum" in node:
        return _either(format_html("<code>{}</code>", value) for value in node["enum"])
    if "items" in node:
        return format_html("list of {}", _type(node["items"]))
    return escape(node.get("type", "any"))


def _either(choices: Any) -> SafeString:
    return format_html_join(" | ", "{}", ((one,) for one in choices))


def _prose(text: str) -> SafeString:
    return mark_safe(re.sub("`(.+?)`", r"<code>\1</code>", escape(text)))
