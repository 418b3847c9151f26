"""`rasor extract`"""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from rasor._cli.ask import Encoding, Ocr
from rasor._cli.options import Int8, MinScore, Model, ReadAll, counted
from rasor._cli.wildcards import expanded
from rasor._errors import RasorError, printable, require_probability


def extract(
    fields: Annotated[
        Path,
        Argument(
            metavar="FIELDS",
            help='invoice, receipt, contract, or a TOML file with lines such as: total = "What is the total?"',
        ),
    ],
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="Folders and files. Each file is a row.", readable=False)
    ],
    out: Annotated[Path, Option(metavar="TABLE", help="A .csv, .xlsx, .jsonl or .parquet file.")],
    examples: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Learn from its checked rows. It may be the --out table, which keeps your edits."),
    ] = None,
    max_error: Annotated[
        float | None,
        Option(metavar="SHARE", help="With --examples: flag cells until at most this share of the others is wrong."),
    ] = None,
    split: Annotated[bool, Option("--split", help="Give a row to each document of a PDF that holds several.")] = False,
    encoding: Encoding = None,
    ocr: Ocr = False,
    model: Model = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
    min_score: MinScore = None,
    force: Annotated[bool, Option("--force", help="Replace TABLE even if it has been edited.")] = False,
    ray: Annotated[
        str | None, Option("--ray", metavar="ADDRESS", help="Do the work on the Ray cluster at HOST:PORT, or auto.")
    ] = None,
) -> None:
    """Fill a table with the same fields from each document. A second run reads only what is new."""
    from rasor._document.folders import find_files
    from rasor._document.read import require_settings
    from rasor._fields.extraction import Extractor
    from rasor._fields.fields import read_fields
    from rasor._fields.row_tables import path_of
    from rasor._fields.tables.tabulating import Tabulation
    from rasor._fields.teaching import require_max_error
    from rasor._reading.reader import Reader

    checked, least = read_fields(fields), require_probability("--min-score", min_score)
    require_settings(encoding, ocr)
    require_max_error("--max-error", max_error, examples is not None)
    of_rows = [path_of(table, of) for of in checked if of.columns for table in (out, examples or out)]
    files = find_files(expanded(paths), without=[out, *filter(os.path.isfile, [fields, examples or out, *of_rows])])
    if not files:
        raise RasorError(f"there is no document in {', '.join(map(str, paths))}; name a folder that has files")
    tabulation = Tabulation(checked, files, out, examples, encoding, ocr, split, force)
    reader = Reader.load(model, int8=int8, read_all=read_all)
    extractor = Extractor(checked, reader, least, encoding, ocr, split=split)
    with ExitStack() as stack:
        make_records = None
        if ray is not None:
            from rasor.integrations._ray_cluster import connected, records_from_cluster

            stack.enter_context(connected(ray))
            make_records = records_from_cluster
        tally = tabulation.run(extractor, max_error, make_records)
    if tally.report:
        echo(str(tally.report), err=True)
    summary = f"{counted(tally.to_check, 'cell')} to check, {counted(tally.failed, 'document')} not read"
    echo(printable(f"wrote {counted(tally.rows, 'row')} to {out}: {summary}"), err=True)
