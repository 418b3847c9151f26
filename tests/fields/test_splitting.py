"""Several documents in one PDF."""

from pathlib import Path

import pytest
from document_files import column, write_pdf, write_text
from saved_tables import edit_rows, table_rows

from rasor import RasorWarning, extract
from rasor._data.labelled import read_examples
from rasor._document.splitting import page_ranges, pages_of
from rasor._formats.file import File
from rasor._formats.formats import read_file

TOTAL = {"total": {"question": "What is the total?", "type": "money"}}
TERMS = ["Payment is due within thirty days, and the goods stay ours until they have been paid for in full."] * 6


def bill(number, *more):
    lines = [
        "Larch Joinery",
        f"Invoice no. LJ-{number + 400}",
        f"Date: {number + 1} May 2031",
        f"Total: ${number + 50}.25",
    ]
    return [*lines, *more]


def receipt(shop, day):
    return [shop, "Receipt", f"{day}.05.2031", "Tea   2.50", "Total   2.50"]


def pdf(path, pages):
    return write_pdf(path, *(column(*lines) for lines in pages))


@pytest.mark.parametrize(
    ("pages", "firsts"),
    [
        ([bill(0), bill(1), bill(2)], [1, 2, 3]),
        ([bill(0), bill(0, "Copy"), bill(1)], [1, 3]),
        ([bill(0), ["Hinges   4.50", "Screws   1.20"], TERMS, bill(1)], [1, 4]),
        ([bill(0, "Page 1 of 3"), bill(0, "Page 2 of 3"), bill(1, "Page 3 of 3")], [1, 3]),
        ([bill(0, "Page 1 of 1"), [*TERMS, "Page 1 of 2"], [*TERMS, "Page 2 of 2"]], [1]),
        ([bill(0), ["Order no. 7731", "For invoice LJ-400 of 1 May 2031", "Hinges   4.50"]], [1]),
        ([["Please find our invoice overleaf."], bill(0, "Page 1")], [1]),
        ([receipt("Corner Cafe", 13), receipt("Corner Cafe", 14), receipt("Quay Deli Bar", 14)], [1, 2, 3]),
        ([receipt("Corner Cafe", 13), receipt("Corner Cafe", 13)], [1]),
        ([["Lieferung vom 13.05.2031", "Summe 9,50", f"Seite {n} von 2"] for n in (1, 2, 1, 2)], [1, 3]),
        ([bill(0), [], bill(1)], [1, 3]),
    ],
)
def test_where_documents_begin(tmp_path, pages, firsts):
    content = read_file(File(pdf(tmp_path / "a.pdf", pages).read_bytes(), "a.pdf"))
    assert [each.start for each in page_ranges(pages_of(content))] == firsts


def test_each_gets_a_record_and_without_split_the_one_is_flagged(tmp_path):
    path = pdf(tmp_path / "a.pdf", [bill(0), TERMS, bill(1)])
    first, second = extract(TOTAL, path, split=True)
    assert [(each.pages, each["total"].text) for each in (first, second)] == [
        (range(1, 3), "$50.25"),
        (range(3, 4), "$51.25"),
    ]
    assert (second["total"].page, second["total"].boxes[0].page, second.check) == (3, 3, {})
    with pytest.warns(RasorWarning, match="2 documents, on pages 1–2, 3"):
        [record] = extract(TOTAL, path)
    assert "several documents" in record.check["total"]


def test_checked_pages_teach_and_mend_a_cut(rasor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(Path("fields.toml"), 'total = { question = "What is the total?", type = "money" }')
    pdf(Path("a.pdf"), [bill(number) for number in range(4)])
    command = "extract", "fields.toml", "a.pdf", "--out", "t.csv"
    rasor(*command, "--split")
    edit_rows("t.csv", lambda row: {"pages": "2 to 3", "total": "52.25", "checked": "x"} if row["pages"] == "2" else {})
    assert rasor(*command, "--examples", "t.csv").refused("add --split")
    assert " of 1 " in rasor(*command, "--examples", "t.csv", "--split").err
    rows = table_rows("t.csv")
    assert [(row["pages"], row["total_quote"]) for row in rows[:2] + rows[3:]] == [
        ("1", "$50.25"),
        ("2–3", "$52.25"),
        ("4", "$53.25"),
    ]
    assert "delete this one" in rows[2]["check"]
    [label] = read_examples("t.csv")
    assert ("LJ-402" in label.context, "LJ-403" in label.context) == (True, False)
