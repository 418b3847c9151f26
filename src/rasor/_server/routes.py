"""The routes that do work. Each needs the token, and a place in the queue."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response

from rasor._search.following import FollowedIndex, stored_document
from rasor._search.store import Store
from rasor._server import documents, replies, requests, service, tables, tagging
from rasor._server.learning import Courses
from rasor._server.workers import Workers
from rasor._tagging.labeller import Labeller

_REFUSALS = {
    401: "The token is missing or wrong.",
    413: "The request is too large.",
    422: "The request is mistaken, or its file cannot be read.",
    503: "The queue is full, or the server is shutting down.",
}
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_FILE_BODY = {"requestBody": {"required": True, "content": _BYTES}}
_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


def working_routes(workers: Workers, index: FollowedIndex | None, ocr: bool, tagger: Labeller | None) -> APIRouter:
    refusals: dict[int | str, Any] = {
        code: {"model": replies.Refusal, "description": why} for code, why in _REFUSALS.items()
    }
    router, courses = APIRouter(responses=refusals), Courses()

    def require_index() -> Callable[[], Store]:
        if index is None:
            raise HTTPException(404, "this server has no index; start it with --index DIR")
        return index.store

    def require_tagger() -> Labeller:
        if tagger is None:
            raise HTTPException(404, "this server has no tagger; start it with --tagger MODEL")
        return tagger

    @router.post("/ask")
    async def ask_text(body: requests.AskText) -> replies.Answers:
        """Ask the texts or files that the request holds."""
        return await workers.run(lambda reader: service.ask_text(reader, body, ocr))

    @router.post("/ask/file", openapi_extra=_FILE_BODY)
    async def ask_file(request: Request, query: Annotated[requests.AskFile, Query()]) -> replies.Answers:
        """Ask the file that is the request's body. It may be of any kind that `rasor ask` reads."""
        content = await request.body()
        return await workers.run(lambda reader: service.ask_file(reader, content, query, ocr))

    @router.post("/ask/index")
    async def ask_index(body: requests.Ask) -> replies.Answers:
        """Ask the index that the server was started with."""
        store = require_index()
        return await workers.run(lambda reader: service.ask_index(reader, store(), body))

    @router.post("/search")
    async def search(body: requests.Search) -> replies.Passages:
        """Find passages in the server's index, or in the documents that the request holds."""
        store = require_index() if body.context is None else lambda: None
        return await workers.run(lambda _: service.search(store(), body, ocr))

    @router.post("/extract")
    async def extract_texts(body: requests.Extract) -> replies.Records:
        """Fill the same fields from each of the given texts or files."""
        is_long = len(body.documents) > 1
        return await workers.run(lambda reader: tables.extract_texts(reader, body, ocr, courses), is_long)

    @router.post("/extract/file", openapi_extra=_FILE_BODY)
    async def extract_file(request: Request, query: Annotated[requests.ExtractFile, Query()]) -> replies.Records:
        """Fill fields from the file that is the request's body."""
        content = await request.body()
        return await workers.run(lambda reader: tables.extract_file(reader, content, query, ocr, courses))

    @router.post("/learn")
    async def learn(body: requests.Learn) -> replies.Learned:
        """Learn from checked documents, once for many requests. The server keeps its last eight lessons in memory."""
        return await workers.run(lambda reader: tables.learned(reader, body, ocr, courses))

    @router.post("/learn/report")
    async def report(body: requests.Lessons) -> replies.Learned:
        """The report again, with what to check next among the documents that these lessons have filled."""
        return await workers.run(lambda _: tables.reported(body.lessons, courses))

    @router.post("/fields", openapi_extra=_FILE_BODY)
    async def check_fields(request: Request) -> replies.CheckedFields:
        """Check the TOML file of fields that is the request's body, and turn it into JSON."""
        content = await request.body()
        return await workers.run(lambda _: tables.checked_fields(content))

    @router.post("/table", response_class=Response, responses={200: {"content": _BYTES}})
    async def table(body: requests.Table) -> Response:
        """Write records as the table that `rasor extract` makes."""
        content = await workers.run(lambda _: tables.table_file(body, ocr))
        named = {"Content-Disposition": f'attachment; filename="table.{body.format}"'}
        return Response(content, headers=named, media_type=_MEDIA_TYPES[body.format])

    @router.post("/tag")
    async def tag_text(body: requests.TagText) -> replies.Entities:
        """Find the entities of a text, with the tagger that the server was started with."""
        labeller = require_tagger()
        return await workers.run(lambda _: tagging.tag(labeller, documents.given_document(body.text), []))

    @router.post("/tag/file", openapi_extra=_FILE_BODY)
    async def tag_file(request: Request, query: Annotated[requests.TagFile, Query()]) -> replies.Entities:
        """Find the entities of the file that is the request's body. /read/file gives the text of their offsets."""
        labeller, content, warnings = require_tagger(), await request.body(), list[str]()
        return await workers.run(
            lambda _: tagging.tag(labeller, documents.sent_document(content, query.name, ocr, warnings), warnings)
        )

    @router.post("/read")
    async def read_text(body: requests.ReadText) -> replies.ShownDocument:
        """Find the headings, lists, forms and tables of a text."""
        return await workers.run(lambda _: documents.shown(documents.given_document(body.context), body.near, []))

    @router.post("/read/file", openapi_extra=_FILE_BODY)
    async def read_file(request: Request, query: Annotated[requests.ReadFile, Query()]) -> replies.ShownDocument:
        """Give the text and the structure of the file that is the request's body."""
        content, warnings = await request.body(), list[str]()
        return await workers.run(
            lambda _: documents.shown(documents.sent_document(content, query.name, ocr, warnings), query.near, warnings)
        )

    @router.post("/read/index")
    async def read_index(body: requests.ReadIndex) -> replies.ShownDocument:
        """Give the text and the structure of one of the index's documents."""
        store = require_index()
        return await workers.run(lambda _: documents.shown(stored_document(store(), body.document), body.near, []))

    @router.post("/")
    async def hugging_face_inference(
        body: requests.Inference,
    ) -> replies.InferenceAnswer | list[replies.InferenceAnswer]:
        """Hugging Face's question-answering route. The reply is a list if top_k is more than 1."""
        return await workers.run(lambda reader: service.infer(reader, body))

    return router
