"""What FastAPI cannot find in the routes: the token, the examples, and what the library's fields mean."""

from typing import Any

from rasor._server.examples import EXAMPLES
from rasor._server.replies import SHARED_DESCRIPTIONS

_ABOUT_THE_TOKEN = "Every POST needs the header `Authorization: Bearer TOKEN`. Ask whoever runs this server for it."


def complete(api: dict[str, Any], needs_token: bool) -> None:
    for schema in api["components"]["schemas"].values():
        for name, described in schema.get("properties", {}).items():
            described.setdefault("description", SHARED_DESCRIPTIONS.get(name, ""))
    for path, methods in api["paths"].items():
        if route := methods.get("post"):
            _add_example(route, *EXAMPLES[path])
            if needs_token:
                route["security"] = [{"token": []}]
    if needs_token:
        api["info"]["description"] = _ABOUT_THE_TOKEN
        api["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}


def _add_example(route: dict[str, Any], body: dict[str, Any] | str | None, query: dict[str, str] | None) -> None:
    """A file's example is a text, which can be edited on the page."""
    content = route["requestBody"]["content"]
    media = "text/plain" if isinstance(body, str) else "application/json"
    route["requestBody"]["content"] = content | {media: content.get(media, {}) | {"example": body}}
    for parameter in route.get("parameters", []):
        if query and parameter["name"] in query:
            parameter["example"] = query[parameter["name"]]
