"""`rasor index`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from rasor._cli.ask import Encoding, Ocr
from rasor._cli.options import counted
from rasor._cli.wildcards import expanded
from rasor._errors import printable


def index(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH", help="All the files and folders that the index is to hold.", readable=False),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The index's folder. A rerun extracts only what changed.")],
    semantic: Annotated[
        bool, Option("--semantic", help="Also find passages by their meaning. A small model is downloaded once.")
    ] = False,
    encoding: Encoding = None,
    ocr: Ocr = False,
    force: Annotated[
        bool, Option("--force", help="Drop the text of files that cannot be read, are gone, or are no longer named.")
    ] = False,
) -> None:
    """Index files and folders for `ask --index` and `serve --index`."""
    from rasor._search.building import STATES, build_index
    from rasor._search.index import Index

    counts = build_index(expanded(paths), out, encoding, ocr, force, semantic)
    store = Index.open(out)._store
    changes = ", ".join(f"{counts[state]} {state}" for state in STATES if state != "kept" or counts[state])
    echo(printable(f"{out}: {counted(store.passages, 'passage')} of {counted(store.documents, 'file')} ({changes})"))
