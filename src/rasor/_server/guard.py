"""What a request must pass before any work is done for it: who sent it, how large it is, and whether there is room."""

import asyncio
import hmac
import ipaddress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BODY_SECONDS = 60  # a stalled upload would otherwise keep its place in the queue
_POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"cache-control", b"no-cache"),  # or a browser would mix the scripts of two releases
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Rules:
    token: str | None
    loopback: bool
    max_body_bytes: int
    max_queue: int


def refusal(error: HTTPException) -> JSONResponse:
    """`error` is the key that Hugging Face's client reads."""
    return JSONResponse({"error": error.detail.encode(errors="replace").decode()}, error.status_code, error.headers)


class Guard:
    """Only POST requests do work or return users' text, so only they need the token and a place in the queue."""

    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules
        self._admitted = 0  # only the event loop changes it

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            if self._rules.token is None:  # another site cannot know a token, and a proxy may change these headers
                self._require_own_site(headers)
            if scope["method"] != "POST":
                return await self._app(scope, receive, send_with_headers)
            self._require_token(headers)
            self._require_room(headers)
            self._admitted += 1
            try:
                await self._while_wanted(scope, receive, send_with_headers)
            except asyncio.CancelledError as error:  # only a shutdown cancels a request
                message = "the server is shutting down; send the request again when it is back"
                raise HTTPException(503, message, {"Retry-After": "5", "Connection": "close"}) from error
            finally:
                self._admitted -= 1
        except HTTPException as error:
            await refusal(error)(scope, receive, send_with_headers)

    async def _while_wanted(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Run the route, and end it if its client hangs up. It keeps its place in the queue until it has ended."""
        replying = False

        async def send_reply(message: Message) -> None:
            nonlocal replying
            replying = True
            await send(message)

        route = asyncio.ensure_future(self._app(scope, await self._whole_body(receive), send_reply))
        hung_up = asyncio.ensure_future(receive())  # after the body, no other message comes
        hung_up.add_done_callback(lambda _: replying or route.cancel())
        try:
            await asyncio.wait([route])
        except asyncio.CancelledError:
            if not replying:
                raise
            await route
        finally:
            hung_up.cancel()
        if not route.cancelled():
            route.result()

    def _require_own_site(self, headers: Headers) -> None:
        """A page of another site can post here, and can point its own name at this machine to read the reply."""
        host = headers.get("host", "").lower()
        if self._rules.loopback and not _names_loopback(host):
            raise HTTPException(403, "without a token, this server answers only at localhost; start it with --token")
        if headers.get("sec-fetch-site") == "same-origin":  # the browser's word, which holds behind a proxy too
            return
        if "origin" in headers and headers["origin"].lower().partition("://")[2] != host:
            raise HTTPException(403, "pages of other sites may not use this server; behind a proxy, set --token")

    def _require_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        token = self._rules.token
        if token and not (scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())):
            message = "the token is missing or wrong; send the header Authorization: Bearer TOKEN"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    def _require_room(self, headers: Headers) -> None:
        self._require_size(int(headers.get("content-length", 0)))
        if self._admitted >= self._rules.max_queue:
            message = f"the server is busy with {self._admitted} requests; try again in a second"
            raise HTTPException(503, message, {"Retry-After": "1"})

    def _require_size(self, size: int) -> None:
        if size > self._rules.max_body_bytes:
            limit = f"{self._rules.max_body_bytes / 2**20:g} MiB"
            raise HTTPException(413, f"the request holds more than {limit}; send less, or raise --max-body-mb")

    async def _whole_body(self, receive: Receive) -> Receive:
        body, more = bytearray(), True
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise HTTPException(400, "the request was cut short")
                    body += message.get("body", b"")
                    self._require_size(len(body))  # a chunked request states no length
                    more = message.get("more_body", False)
        except TimeoutError as error:
            raise HTTPException(408, f"the request took more than {_BODY_SECONDS} seconds to arrive") from error
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


def _names_loopback(host: str) -> bool:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
