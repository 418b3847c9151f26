"""The routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rasor._errors import RasorError
from rasor._search.collection import Collection
from rasor._search.index import Index
from rasor._search.store import DamagedIndex
from rasor._server import service
from rasor._server.guard import Guard, Rules, refusal
from rasor._server.messages import (
    Answers,
    Ask,
    AskFile,
    AskText,
    Extract,
    ExtractFile,
    Health,
    Inference,
    InferenceAnswer,
    Records,
    Refusal,
)
from rasor._server.reference import reference_page
from rasor._server.workers import Workers
from rasor._text.json_faults import json_fault

_PAGE = Path(__file__).with_name("page")
_REFUSALS = {
    401: "The token is missing or wrong.",
    413: "The request is too large.",
    422: "The request is mistaken, or its file cannot be read.",
    503: "The queue is full, or the server is shutting down.",
}
_FILE_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


def create_app(workers: Workers, index: Index | None, rules: Rules, ocr: bool = False) -> FastAPI:
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="rasor", version=version("rasor"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, rules=rules)
    for kind in (HTTPException, RequestValidationError, RasorError):
        app.add_exception_handler(kind, _refuse)
    _add_questions(app, workers, index, ocr, needs_token=rules.token is not None)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/health")
    async def health() -> Health:
        """Answers at once, even when the queue is full."""
        return Health(status="ok", index=index is not None)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return HTMLResponse(reference_page(app.openapi()))

    if rules.token is not None:
        app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


def _add_questions(app: FastAPI, workers: Workers, index: Index | None, ocr: bool, needs_token: bool) -> None:
    refusals: dict[int | str, Any] = {code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()}
    security: dict[str, Any] = {"security": [{"token": []}]} if needs_token else {}

    @app.post("/ask", responses=refusals, openapi_extra=security)
    async def ask_text(body: AskText) -> Answers:
        """Ask a given text."""
        return await workers.run(lambda reader: service.ask_text(reader, body.context, body))

    @app.post("/ask/file", responses=refusals, openapi_extra=security | {"requestBody": _FILE_BODY})
    async def ask_file(request: Request, query: Annotated[AskFile, Query()]) -> Answers:
        """Ask the file that is the request's body. It may be of any kind that `rasor ask` reads."""
        content = await request.body()
        return await workers.run(lambda reader: service.ask_file(reader, content, query, ocr))

    @app.post("/ask/index", responses=refusals, openapi_extra=security)
    async def ask_index(body: Ask) -> Answers:
        """Ask the index that the server was started with."""
        if index is None:
            raise HTTPException(404, "this server has no index; start it with --index DIR")
        return await workers.run(lambda reader: service.ask(reader, Collection(store=index._store), body))

    @app.post("/extract", responses=refusals, openapi_extra=security)
    async def extract_texts(body: Extract) -> Records:
        """Fill the same fields from each of the given texts."""
        return await workers.run(lambda reader: service.extract_texts(reader, body))

    @app.post("/extract/file", responses=refusals, openapi_extra=security | {"requestBody": _FILE_BODY})
    async def extract_file(request: Request, query: Annotated[ExtractFile, Query()]) -> Records:
        """Fill fields from the file that is the request's body."""
        content = await request.body()
        return await workers.run(lambda reader: service.extract_file(reader, content, query, ocr))

    @app.post("/", responses=refusals, openapi_extra=security)
    async def hugging_face_inference(body: Inference) -> InferenceAnswer | list[InferenceAnswer]:
        """Hugging Face's question-answering route. The reply is a list if top_k is more than 1."""
        return await workers.run(lambda reader: service.infer(reader, body))


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        causes = [_describe(fault) for fault in error.errors()[:3]]
        if error.errors()[0]["type"] == "json_invalid" and (fault := json_fault(str(error.body), "the request")):
            causes.insert(0, fault)
        return refusal(HTTPException(422, "; ".join(causes)))
    if isinstance(error, HTTPException):
        return refusal(error)
    status = 413 if isinstance(error, service.TooLarge) else 500 if isinstance(error, DamagedIndex) else 422
    return refusal(HTTPException(status, str(error)))


def _describe(fault: dict[str, Any]) -> str:
    if fault["type"] == "value_error" and len(fault["loc"]) == 1:  # fields that do not go together
        return str(fault["ctx"]["error"])
    if fault["type"] == "json_invalid" or len(fault["loc"]) == 1:
        return "send a JSON object, with the header Content-Type: application/json"
    return f"{'.'.join(map(str, fault['loc'][1:]))[:100]}: {fault['msg']}"
