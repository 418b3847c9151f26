"""The socket, and uvicorn on it."""

import asyncio
import ipaddress
import os
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from rasor._errors import RasorError, first_line

_SECONDS_TO_FINISH, _SECONDS_TO_REFUSE = 5, 2


def bind(host: str, port: int) -> socket.socket:
    """Done before the model loads, so that a taken port is refused at once."""
    listener = None
    try:
        choices = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
        listener = socket.socket(family, kind, protocol)  # asyncio turns off Nagle's delay only if told the protocol
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        why = getattr(error, "strerror", None) or first_line(error)
        raise RasorError(f"cannot listen on {host} port {port}: {why}; give another --host or --port") from error
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Cancel what is unfinished before uvicorn would, which leaves time to send each client its 503."""

        def cancel_requests() -> None:
            for task in self.server_state.tasks:
                task.cancel()

        asyncio.get_running_loop().call_later(_SECONDS_TO_FINISH, cancel_requests)
        await super().shutdown(sockets)


def server_for(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log, which would hold users' questions."""
    patience = _SECONDS_TO_FINISH + _SECONDS_TO_REFUSE
    return _Server(
        uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=patience)
    )


def serve_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
