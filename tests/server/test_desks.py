"""What the server holds for the page, and the pictures that it draws."""

import io
import time

import httpx
import pdf_files
import pytest
from PIL import Image

from rasor._fields import extraction
from rasor._formats.drawn import drawn_page, has_drawn_pages
from rasor._formats.file import File
from rasor._server.review import desks, routes

DESK, OTHER_DESK = "a" * 16, "b" * 16
FIELDS = {"rent": {"question": "What is the rent?", "type": "money"}}
LEASE = "The rent is $1,850 a month. The deposit is $3,700."


def add(address, document, content=LEASE, name="a.txt"):
    query = {"desk": DESK, "document": document, "name": name}
    httpx.post(f"{address}/review/add", params=query, content=content, timeout=60).raise_for_status()


def post(address, route, desk=DESK, **body):
    return httpx.post(f"{address}/review/{route}", json={"desk": desk, **body}, timeout=60)


def test_a_file_is_held_for_its_own_desk_until_it_is_removed(address):
    add(address, "one")
    assert post(address, "document", document="one").json()["text"] == LEASE
    assert post(address, "document", OTHER_DESK, document="one").json()["missing"] == ["one"]
    post(address, "forget", documents=["one"])
    assert post(address, "document", document="one").status_code == 409


def test_an_idle_desk_is_cleared(address, monkeypatch):
    monkeypatch.setattr(routes, "IDLE_SECONDS", 0)
    add(address, "idle")
    time.sleep(0.05)
    assert post(address, "document", document="idle").status_code == 409


def test_the_reader_sees_a_document_once_even_if_its_file_is_dropped(start_server, monkeypatch):
    monkeypatch.setattr(desks, "_MOST_BYTES", 50_000)  # two of these files
    address, asked, decide = start_server(), [], extraction.decide_each

    def noting(scorer, questions, *others):
        asked.extend(questions := list(questions))
        return decide(scorer, questions, *others)

    monkeypatch.setattr(extraction, "decide_each", noting)
    for name in "abc":
        add(address, name, f"{LEASE} {name}")
        post(address, "rows", fields=FIELDS, examples=[], documents=[name]).raise_for_status()
    taught = {"fields": FIELDS, "examples": [{"document": "a", "fields": {"rent": ["3700"]}}], "documents": ["c"]}
    assert post(address, "rows", **taught).json()["missing"] == ["a"]
    add(address, "a", f"{LEASE} a")
    [row] = post(address, "rows", **taught).json()
    assert (row["cells"][0]["answers"][0]["value"], len(asked)) == ("3700", 3)


@pytest.mark.parametrize("content", [" . ", "", "No amount."])
def test_a_file_with_nothing_in_it_does_not_stop_the_others(address, content):
    add(address, "blank", content)
    add(address, "full")
    examples = [{"document": "blank", "fields": {"rent": []}}, {"document": "full", "fields": {"rent": ["1850"]}}]
    for given in ([], examples[:1], examples[1:], examples):
        blank, full = post(address, "rows", fields=FIELDS, examples=given, documents=["blank", "full"]).json()
        assert (blank["cells"][0]["answers"], full["error"]) == ([], None)


def test_a_page_that_is_not_there_and_words_that_are_not_there_are_refused(address):
    add(address, "pdf", pdf_files.pdf(pdf_files.lines(LEASE)), "a.pdf")
    assert Image.open(io.BytesIO(post(address, "picture", document="pdf", page=1, width=300).content)).size == (
        300,
        400,
    )
    assert post(address, "picture", document="pdf", page=2).json() == {"error": "a.pdf has no page 2"}
    assert post(address, "value", document="pdf", fields=FIELDS, selected=[5, 5000]).status_code == 422


def test_a_photograph_is_drawn_upright_and_in_colour():
    picture, turned = Image.new("RGB", (200, 100), "white"), Image.Exif()
    picture.paste("red", (0, 0, 50, 50))
    turned[0x0112] = 6  # a quarter turn clockwise
    picture.save(content := io.BytesIO(), "PNG", exif=turned)
    drawn = drawn_page(File(content.getvalue(), "a.PNG"), 1, 50)
    assert (drawn.size, drawn.getpixel((45, 5)), drawn.getpixel((5, 5))) == ((50, 100), (255, 0, 0), (255, 255, 255))


def test_a_portfolios_cover_is_not_shown_for_its_files_pages():
    cover, files = pdf_files.lines("Open this in another viewer."), {"a.pdf": pdf_files.pdf(pdf_files.lines(LEASE))}
    attached = pdf_files.pdf(cover, catalog=pdf_files.holding(files))
    portfolio = pdf_files.pdf(cover, catalog=pdf_files.holding(files, "/Collection << >>"))
    assert [has_drawn_pages(File(each, "a.pdf")) for each in (attached, portfolio)] == [True, False]
