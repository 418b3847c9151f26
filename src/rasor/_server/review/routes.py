"""The page's own routes. They are no part of the API, and change with the page."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor._server import tables
from rasor._server.documents import opened, sent_file
from rasor._server.requests import GivenFile
from rasor._server.review import correcting, filling, messages, showing
from rasor._server.review.desks import Desks, Held, Missing
from rasor._server.workers import Workers

Result = TypeVar("Result")

IDLE_SECONDS = 3600.0  # after which a desk is cleared


async def ask_for_missing(_: Request, error: Exception) -> Response:
    assert isinstance(error, Missing)
    return JSONResponse({"error": "the server needs these files again", "missing": error.documents}, 409)


def review_routes(workers: Workers, ocr: bool) -> APIRouter:
    router, desks = APIRouter(prefix="/review", include_in_schema=False), Desks()
    timers: dict[str, asyncio.TimerHandle] = {}

    def clear(desk: str) -> None:
        del timers[desk]
        desks.forget(desk)

    async def at(body: messages.AtDesk, work: Callable[[Reader], Result], is_long: bool = False) -> Result:
        try:
            return await workers.run(work, is_long)
        finally:
            if body.desk in timers:
                timers[body.desk].cancel()
            timers[body.desk] = asyncio.get_running_loop().call_later(IDLE_SECONDS, clear, body.desk)

    def held(body: messages.OfDocument) -> Held:
        return desks.held(body.desk, [body.document])[0]

    @router.post("/add")
    async def add(request: Request, query: Annotated[messages.Add, Query()]) -> None:
        given = GivenFile.model_construct(name=query.name, content=await request.body())

        def keep(_: Reader) -> None:
            file = sent_file(given.content, given.name, ocr)
            desks.files.put(query.desk, query.document, Held(file, opened(given, ocr)))

        await at(query, keep, query.for_table)

    @router.post("/forget")
    async def forget(body: messages.Forget) -> None:
        desks.forget(body.desk, body.documents)

    @router.post("/columns")
    async def columns(request: Request) -> list[dict[str, Any]]:
        content = await request.body()
        return await workers.run(lambda _: tables.in_order(content))

    @router.post("/rows")
    async def rows(body: messages.Fill) -> list[messages.Row]:
        is_first_reading = not all(each.studied for each in desks.held(body.desk, body.documents))
        return await at(body, lambda reader: filling.rows(reader, desks, body), is_first_reading)

    @router.post("/progress")
    async def progress(body: messages.Fill) -> messages.Progress:
        return await at(body, lambda reader: filling.progress(reader, desks, body))

    @router.post("/options")
    async def options(body: messages.OfCell) -> list[Answer]:
        return await at(body, lambda reader: filling.options(reader, desks, body))

    @router.post("/value")
    async def value(body: messages.Correct) -> Answer:
        return await at(body, lambda _: correcting.correction(held(body), body))

    @router.post("/document")
    async def document(body: messages.Show) -> messages.Shown:
        return await at(body, lambda _: showing.document(held(body), body.near))

    @router.post("/words")
    async def words(body: messages.OfPage) -> list[showing.Word]:
        return await at(body, lambda _: showing.words(held(body), body.page))

    @router.post("/picture")
    async def picture(body: messages.OfPage) -> Response:
        content = await at(body, lambda _: showing.picture(held(body), body.page, body.width))
        return Response(content, media_type="image/jpeg")

    return router
