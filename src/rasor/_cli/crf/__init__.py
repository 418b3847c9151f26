"""`rasor crf`: train, apply, score and inspect a CRF. Libraries load inside the commands, to keep `--help` quick."""

import typer

from rasor._cli.crf.evaluate import evaluate
from rasor._cli.crf.inspect import inspect
from rasor._cli.crf.tag import tag
from rasor._cli.crf.train import train

app = typer.Typer(help="Label token sequences with a linear-chain CRF.", no_args_is_help=True)
for command in (train, tag, evaluate, inspect):
    app.command()(command)
