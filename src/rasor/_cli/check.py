"""`rasor check`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from rasor._cli.options import Columns, Data, Force, Json
from rasor._errors import RasorError, printable


def check(
    data: Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the usable questions as a SQuAD file.")] = None,
    max_answer_words: Annotated[int, Option(metavar="N", min=1, help="Report answers longer than this.")] = 30,
    columns: Columns = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """List the questions of a data file that cannot be used, and why. The file is not changed."""
    from rasor._data.audit import audit, audit_lines
    from rasor._data.labelled import load
    from rasor._data.squad import write_squad
    from rasor._outputs import Output
    from rasor._progress import console
    from rasor._text.files import format_suffix

    if out and format_suffix(out) in (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"):
        raise RasorError(f"the clean copy is SQuAD's JSON, not {format_suffix(out)}; end --out in .json")
    output = Output(out, [data], force) if out else None
    loaded = load(data, columns)
    report = audit(loaded, max_answer_words)
    if output:
        write_squad(loaded.usable(), output)
    echo(json.dumps(report, indent=2) if as_json else "\n".join(map(printable, audit_lines(loaded, report))))
    if out:
        left_out = f"{len(loaded.unusable)} unusable questions and {loaded.unplaced_answers} further answers"
        console.print(f"wrote {report['usable']} questions to {printable(str(out))}, leaving out {left_out}")
