"""The OpenAPI document, and a page of it on which each route can be tried."""

import json
from html import escape
from typing import Any

from rasor._server.examples import EXAMPLES
from rasor._server.replies import SHARED_DESCRIPTIONS

Schema = dict[str, Any]


def complete(api: Schema, needs_token: bool) -> None:
    """Adds what FastAPI cannot find in the routes: the token, the examples, and what the library's fields mean."""
    for schema in api["components"]["schemas"].values():
        for name, described in schema["properties"].items():
            described.setdefault("description", SHARED_DESCRIPTIONS.get(name, ""))
    for path, methods in api["paths"].items():
        if route := methods.get("post"):
            [(media, body)] = route["requestBody"]["content"].items()
            route["requestBody"]["content"] = {media: body | {"example": EXAMPLES[path].body}}
            route |= {"security": [{"token": []}]} if needs_token else {}
    if needs_token:
        api["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}


def reference_page(api: Schema) -> str:
    routes = [
        _route(method, path, route) for path, methods in api["paths"].items() for method, route in methods.items()
    ]
    objects = [_object(name, schema) for name, schema in api["components"]["schemas"].items()]
    this_server = "has a token" if "securitySchemes" in api["components"] else "has no token, so you need none here"
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>rasor API</title><link rel="stylesheet" href="page/page.css"><link rel="icon" href="page/icon.svg">
<script type="module" src="page/reference.js"></script>
<header><h1>rasor API</h1><nav><a href="./">Ask</a> <a href="openapi.json">openapi.json</a></nav></header>
<main class="reference"><h2>The token</h2>
<p>If a server was started with <code>--token</code> or <code>RASOR_TOKEN</code>, every POST needs the header
<code>Authorization: Bearer TOKEN</code>. Without it you get status 401. Ask whoever runs the server for the token.
This server {this_server}.</p>
<label id="token-row" hidden>Token <input id="token" type="password" autocomplete="off"></label>
<h2>Routes</h2><p>You can edit each example, and run it on this server.</p>{"".join(routes)}
<h2>Objects</h2>{"".join(objects)}</main></html>"""


def _route(method: str, path: str, route: Schema) -> str:
    query = [_field(each["name"], each["schema"], each["required"]) for each in route.get("parameters", [])]
    body = [f"<li>body: {_content(route['requestBody'])}"] if "requestBody" in route else []
    replies = [
        f"<li>{code}: {_content(reply) if code == '200' else escape(reply['description'])}"
        for code, reply in route["responses"].items()
    ]
    heading = f"<h3><code>{method.upper()} {escape(path)}</code></h3><p>{escape(route['description'])}"
    return f"{heading}<ul>{''.join(query + body + replies)}</ul>{_example(method.upper(), path)}"


def _example(method: str, path: str) -> str:
    body, query = EXAMPLES[path]
    inputs = [
        f'<label>{name} <input name="{name}" value="{escape(value)}"></label>' for name, value in (query or {}).items()
    ]
    media, text = "application/octet-stream", body
    if isinstance(body, dict):
        media, text = "application/json", json.dumps(body, indent=2)
    if isinstance(text, str):
        rows = min(text.count("\n") + 2, 12)
        inputs.append(f'<label>body <textarea rows="{rows}" spellcheck="false">{escape(text)}</textarea></label>')
    return f"""<form class="example" data-method="{method}" data-path="{path}" data-media="{media}">{"".join(inputs)}
<pre class="command" tabindex="0"></pre><button>Run {method} {path}</button><output></output></form>"""


def _object(name: str, schema: Schema) -> str:
    fields = [_field(key, each, key in schema.get("required", ())) for key, each in schema["properties"].items()]
    return f'<h3 id="{escape(name)}">{escape(name)}</h3><ul>{"".join(fields)}</ul>'


def _field(name: str, schema: Schema, required: bool) -> str:
    default = f", by default {str(schema['default']).lower()}" if schema.get("default") is not None else ""
    need = ", required" if required else default
    return f"<li><code>{escape(name)}</code>: {_kind(schema)}{need}. {escape(schema.get('description', ''))}"


def _content(message: Schema) -> str:
    return " or ".join(_kind(each["schema"]) for each in message["content"].values())


def _kind(schema: Schema) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "items" in schema:
        return f"a list of {_kind(schema['items'])}"
    if "enum" in schema:
        return escape(" or ".join(schema["enum"]))
    limits = f" from {schema['minimum']:g} to {schema['maximum']:g}" if "maximum" in schema else ""
    return escape(schema.get("format") or schema["type"]) + limits
