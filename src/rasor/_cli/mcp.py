"""`rasor mcp`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from rasor._cli.ask import Encoding, IndexFolder, Ocr
from rasor._cli.options import Int8, Model, ReadAll
from rasor._cli.wildcards import expanded


def mcp(
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH", help="The folders and files that it may read.", readable=False)
    ] = None,
    index: IndexFolder = None,
    encoding: Encoding = None,
    ocr: Ocr = False,
    model: Model = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
) -> None:
    """Give an assistant the tools ask, search and extract, by the Model Context Protocol on standard input."""
    from rasor._reading.reader import Reader
    from rasor.integrations.mcp import create_server

    readable, reader = expanded(paths or []), Reader.load(model, int8=int8, read_all=read_all)
    create_server(readable, index, reader, encoding=encoding, ocr=ocr).run()
