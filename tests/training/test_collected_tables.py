import subprocess
import sys
from pathlib import Path

from rasor._training.mix.lookups import read_tables

SCRIPT = Path(__file__).parents[2] / "scripts" / "collect_tables.py"


def test_the_published_escapes_are_undone_and_no_file_is_replaced(tmp_path):
    for folder in ("data", "csv"):
        (tmp_path / folder).mkdir()
    (tmp_path / "csv" / "1.csv").write_text('"Boat","Length"\n"The \\"Gull\\"","9 m\n(30 ft)"\n')
    lines = [
        "id\tutterance\tcontext\ttargetValue",
        'a\t"gull" size?\tcsv/1.csv\t9 m\\n(30 ft)',
        "b\tq\tcsv/1.csv\ta\\pb|c",
    ]
    (tmp_path / "data" / "training.tsv").write_text("\n".join(lines))
    command = [sys.executable, SCRIPT, tmp_path, "--out", tmp_path / "tables.jsonl"]
    subprocess.run(command, check=True)
    [table] = read_tables(tmp_path / "tables.jsonl")
    assert table.rows == [["Boat", "Length"], ['The "Gull"', "9 m\n(30 ft)"]]
    asked = [(each.question, each.answers) for each in table.questions]
    assert asked == [('"gull" size?', ["9 m\n(30 ft)"]), ("q", ["a|b", "c"])]
    assert "File exists" in subprocess.run(command, check=False, capture_output=True, text=True).stderr
