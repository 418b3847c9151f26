"""The `rasor` command: gathers the subcommands and turns a user's mistake into one line."""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import rasor
from rasor._cli import crf
from rasor._cli.ask import ask
from rasor._cli.check import check
from rasor._cli.evaluate import evaluate
from rasor._cli.explain import explain
from rasor._cli.extract import extract
from rasor._cli.fields import fields
from rasor._cli.index import index
from rasor._cli.mcp import mcp
from rasor._cli.predict import predict
from rasor._cli.serve import serve
from rasor._cli.train import train
from rasor._errors import RasorError, printable
from rasor._files import describe_os_error

app = typer.Typer(
    help="Turn documents into a table whose every cell quotes its source, ask them questions, and tag entities.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (ask, extract, fields, index, serve, mcp, predict, evaluate, explain, check, train):
    app.command()(command)
app.add_typer(crf.app, name="crf")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"rasor {rasor.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def run(arguments: Sequence[str]) -> int:
    """The exit status: 2 for a user's mistake."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say("warning", str(message))
        try:
            return app(list(arguments) or ["--help"], prog_name="rasor", standalone_mode=False) or 0
        except typer.TyperException as error:  # a bad flag or argument
            if message := getattr(error, "format_message", error.__str__)():
                _say("error", f"{message.rstrip('.')}; see --help")
        except RasorError as error:
            _say("error", str(error))
        except OSError as error:
            _say("error", describe_os_error(error))
    return 2


def _say(kind: str, message: str) -> None:
    print(f"{kind}: {printable(' '.join(message.split()))}", file=sys.stderr)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack a character of the user's text
    sys.exit(run(sys.argv[1:]))
