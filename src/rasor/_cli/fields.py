"""`rasor fields`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from rasor._cli.options import Force
from rasor._errors import RasorError, printable


def fields(
    name: Annotated[str, Argument(metavar="NAME", help="invoice, receipt or contract.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write it.", show_default="NAME.toml")] = None,
    force: Force = False,
) -> None:
    """Copy out a ready fields file, to edit it and give it to extract."""
    from rasor._fields.fields import READY
    from rasor._outputs import Output

    if name.lower() not in READY:
        raise RasorError(f"there is no ready fields file {name[:60]}; name one of: {', '.join(READY)}")
    ready = READY[name.lower()]
    output = Output(out or Path(ready.name), force=force)
    with output.writing() as scratch:
        scratch.write_bytes(ready.read_bytes())
    echo(printable(f"wrote {output.path}; edit it, and give that path to rasor extract"), err=True)
