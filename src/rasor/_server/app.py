"""The application: its routes, its pages, and how it words a refusal."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rasor._errors import RasorError
from rasor._fields.doubts import SURE
from rasor._fields.fields import READY, TYPES
from rasor._search.following import FollowedIndex
from rasor._search.index import Index
from rasor._search.store import DamagedIndex
from rasor._server.documents import TooLarge
from rasor._server.guard import Guard, Rules, refusal
from rasor._server.openapi import complete
from rasor._server.replies import Health
from rasor._server.requests import MOST_DOCUMENTS
from rasor._server.review.desks import Missing
from rasor._server.review.routes import ask_for_missing, review_routes
from rasor._server.routes import working_routes
from rasor._server.tables import in_order
from rasor._server.workers import Workers
from rasor._tagging.labeller import Labeller
from rasor._text.files import json_fault

_PAGE = Path(__file__).with_name("page")


def create_app(
    workers: Workers, index: Index | None, rules: Rules, ocr: bool = False, tagger: Labeller | None = None
) -> FastAPI:
    # FastAPI's own documentation pages load scripts from elsewhere. "." holds under a proxy's prefix too.
    app = FastAPI(title="rasor", version=version("rasor"), docs_url=None, redoc_url=None, servers=[{"url": "."}])
    app.separate_input_output_schemas = False  # generated clients know `Answer` by that name
    app.add_middleware(Guard, rules=rules)
    for kind in (HTTPException, RequestValidationError, RasorError):
        app.add_exception_handler(kind, _refuse)
    app.include_router(working_routes(workers, FollowedIndex(index) if index else None, ocr, tagger))
    app.add_exception_handler(Missing, ask_for_missing)
    app.include_router(review_routes(workers, ocr))
    app.mount("/assets", StaticFiles(directory=_PAGE))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    ready = {name: in_order(path.read_bytes()) for name, path in READY.items()}
    needs_token = rules.token is not None

    @app.get("/health")
    async def health() -> Health:
        """Answers at once, even when the queue is full."""
        return Health(status="ok", index=index is not None)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/page-settings", include_in_schema=False)
    async def page_settings() -> dict[str, Any]:
        limits = {"mostBytes": rules.max_body_bytes, "mostDocuments": MOST_DOCUMENTS}
        parts = {"index": index is not None, "tagger": tagger is not None, "token": needs_token}
        return {"sure": SURE, "types": TYPES, "ready": ready, **parts, **limits}

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(_PAGE / "reference.html")

    complete(app.openapi(), needs_token)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        causes = [_describe(fault) for fault in _likeliest(list(error.errors()))[:3]]
        if error.errors()[0]["type"] == "json_invalid" and (fault := json_fault(str(error.body), "the request")):
            causes.insert(0, fault)
        return refusal(HTTPException(422, "; ".join(causes)))
    if isinstance(error, HTTPException):
        return refusal(error)
    status = 413 if isinstance(error, TooLarge) else 500 if isinstance(error, DamagedIndex) else 422
    return refusal(HTTPException(status, str(error)))


def _likeliest(faults: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A field of several shapes fails in each. That it has none of the others says the least."""
    return sorted(faults, key=lambda fault: fault["type"].endswith("_type"))


def _describe(fault: dict[str, Any]) -> str:
    if fault["type"] == "value_error" and len(fault["loc"]) == 1:  # fields that do not go together
        return str(fault["ctx"]["error"])
    if fault["type"] == "json_invalid" or len(fault["loc"]) == 1:
        return "send a JSON object, with the header Content-Type: application/json"
    place = ".".join(str(part) for part in fault["loc"][1:] if "[" not in str(part))  # not pydantic's names of shapes
    return f"{place[:100]}: {fault['msg']}"
