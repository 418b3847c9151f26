"""`rasor serve`"""

import re
import warnings
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from rasor._cli.ask import IndexFolder, Ocr
from rasor._cli.options import Int8, Model, ReadAll
from rasor._errors import RasorError, RasorWarning, require_extra


def serve(
    model: Model = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
    index: IndexFolder = None,
    tagger: Annotated[Path | None, Option(metavar="MODEL", help="A file that `rasor crf train` wrote.")] = None,
    ocr: Ocr = False,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, Option(metavar="SECRET", envvar="RASOR_TOKEN", help="Require this bearer token.")
    ] = None,
    max_body_mb: Annotated[int, Option(min=1, metavar="N", help="The largest request, in MiB.")] = 16,
    max_queue: Annotated[int, Option(min=1, metavar="N", help="How many requests may be waiting or running.")] = 64,
) -> None:
    """Serve a web page and a JSON API that answer questions."""
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise RasorError("the token is empty or cannot go in a header; use ASCII letters, digits and signs")
    require_extra("serve", "fastapi", "fastapi_offline", "uvicorn")
    from rasor._document.read import require_settings
    from rasor._search.index import Index
    from rasor._server import listening
    from rasor._server.app import create_app
    from rasor._server.guard import Rules
    from rasor._server.workers import Workers
    from rasor._tagging.opening import open_labeller

    require_settings(None, ocr)
    if labeller := open_labeller(tagger) if tagger else None:
        labeller._require_words_alone()
    with listening.bind(host, port) as listener:
        rules = Rules(token, listening.is_loopback(listener), max_body_mb * 2**20, max_queue)
        app = create_app(Workers(model, int8, read_all), Index.open(index) if index else None, rules, ocr, labeller)
        if not rules.loopback and token is None:
            message = f"anyone who can reach {host} can use this server and read its index; set --token or RASOR_TOKEN"
            warnings.warn(message, RasorWarning, stacklevel=1)
        listener.listen()
        echo(f"serving at {listening.address_of(listener)}; Ctrl-C stops", err=True)
        listening.serve_until_stopped(app, listener)
