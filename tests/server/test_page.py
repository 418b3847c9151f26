"""The page in headless Chromium. Skipped where there is none, unless RASOR_REQUIRE_BROWSER is set."""

import csv
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import datetime

import openpyxl
import pytest
import tiny
from browsing import (
    IS_REQUIRED,
    MAY_LEAVE,
    NARROW,
    ask,
    button,
    cell,
    downloaded,
    drop,
    fill,
    fits_the_width,
    open_cell,
    reload_unwarned,
    settled,
    tab_to,
    visit,
)
from doc_examples import PROJECT
from document_files import FERRY, MANUAL, NO_ANSWER, PICTURE, column, filler, write_docx, write_pdf, write_text
from playwright.sync_api import expect
from tagged import PAIRS

from rasor import Index, Tagger
from rasor._data.labelled import load
from rasor._fields.fields import read_fields
from rasor._server.review import filling

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
LEASES = {
    "acme/lease.txt": "🚀 The rent is $1,850 a month. The lease ends on 31 March 2031. The deposit is $3,700.",
    "birch/lease.txt": "The rent is $900 a month. The office is painted blue.",
    "birch/broken.pdf": "cut",
}
HOLD_STORAGE = """() => new Promise((resolve) => {
  indexedDB.open("rasor /").onsuccess = ({ target: { result } }) => {
    const store = result.transaction(result.objectStoreNames, "readwrite").objectStore("columns");
    const hold = () => window.isReleased || (store.count().onsuccess = hold);
    resolve(Boolean(hold()));
  };
})"""


@pytest.fixture
def leases(tmp_path):
    for name, text in LEASES.items():
        write_text(tmp_path / "leases" / name, text)
    write_text(tmp_path / "leases" / ".hidden", "Passed over.")
    return tmp_path / "leases"


@contextmanager
def busy_storage(page):
    """As with a slow disk: the page's writes wait until the block ends."""
    page.evaluate(HOLD_STORAGE)
    yield
    page.evaluate("window.isReleased = true")


def select_with_the_mouse(page, words):
    where = """words => {
        const pieces = [...document.querySelectorAll("#document [data-start]")];
        const node = pieces.find(each => each.textContent.includes(words));
        const [range, start] = [new Range(), node.textContent.indexOf(words)];
        range.setStart(node.firstChild, start);
        range.setEnd(node.firstChild, start + words.length);
        return range.getBoundingClientRect();
    }"""
    box = page.evaluate(where, words)
    page.mouse.move(box["left"] + 1, box["top"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, box["top"] + box["height"] / 2)
    page.mouse.up()


def test_from_a_dropped_folder_to_a_corrected_table_and_training_data(page, leases, tmp_path):
    drop(page, leases)
    fill(page, ("rent", "What is the rent?", "money"), ("ends", "When does the lease end?", "date"))
    expect(page.locator("#table-status")).to_have_text("The table is filled. 1 file could not be read.")
    expect(cell(page, "acme/lease", 0)).to_contain_text(re.compile(r"\$1,850.*Sure: \d+% likely"))
    expect(cell(page, "birch/lease", 1)).to_contain_text("none found")

    open_cell(page, "acme/lease", 0)
    expect(page.locator("#document mark.sure")).to_have_text("$1,850")
    select_with_the_mouse(page, "$3,700")
    button(page, "Use this value").click()
    open_cell(page, "birch/lease", 0)
    button(page, "It is not in this document").click()
    open_cell(page, "acme/lease", 1)
    button(page, "It is right").click()
    expect(button(page, "Download 3 corrections")).to_be_visible()
    settled(page)

    reload_unwarned(page)
    expect(cell(page, "acme/lease", 0)).to_have_text("$3,7003700Checked by you")
    rows = list(openpyxl.load_workbook(downloaded(page, "Download XLSX", tmp_path)).active.values)
    assert [row[:3] for row in rows] == [
        ("source", "rent", "ends"),
        ("leases/acme/lease.txt", 3700, datetime(2031, 3, 31)),
        ("leases/birch/broken.pdf", None, None),
        ("leases/birch/lease.txt", None, None),
    ]
    assert "damaged" in rows[2][rows[0].index("error")]
    labelled = load(downloaded(page, "Download 3 corrections", tmp_path), None)
    assert not labelled.repairs
    assert sorted((row.question, [span.text for span in row.spans]) for row in labelled.usable()) == [
        ("What is the rent?", []),
        ("What is the rent?", ["$3,700"]),
        ("When does the lease end?", ["31 March 2031"]),
    ]
    open_cell(page, "birch/lease", 0)
    button(page, "Undo my correction").click()
    expect(cell(page, "birch/lease", 0)).not_to_contain_text("Checked")


def test_the_whole_job_by_keyboard_on_a_narrow_screen(page, leases, tmp_path):
    page.set_viewport_size(NARROW)
    tab_to(page, page.get_by_label("Search the index")).press("ArrowLeft")
    with page.expect_file_chooser() as choosing:
        tab_to(page, page.get_by_label("Choose files")).press("Space")
    choosing.value.set_files(leases / "acme" / "lease.txt")
    expect(page.locator("#files summary")).to_have_text("lease.txt")
    tab_to(page, page.get_by_label("What to ask")).type("What is the rent?\n")
    expect(page.locator("#table-status")).to_have_text("The table is filled.")
    tab_to(page, cell(page, "lease.txt", 0)).press("Enter")
    expect(page.locator("#document mark")).to_be_in_viewport()
    tab_to(page, page.get_by_label("Find words")).type("THE deposit\n")
    tab_to(page, button(page, "Use this value")).press("Enter")
    expect(cell(page, "lease.txt", 0)).to_be_focused()
    with page.expect_download() as coming:
        tab_to(page, button(page, "Download CSV")).press("Enter")
    with coming.value.path().open(encoding="utf-8-sig") as table:
        assert [row["What is the rent?"] for row in csv.DictReader(table)] == ["The deposit"]
    assert fits_the_width(page)


def test_a_run_shows_progress_is_cancelled_and_goes_on(page, tmp_path, monkeypatch):
    read, go_on, rows = [], threading.Event(), filling.rows

    def slow_after_the_first(reader, desks, request):
        read.extend(each.split()[-1] for each in request.documents)
        return (read[-1] == "0.txt" or go_on.wait(60)) and rows(reader, desks, request)

    monkeypatch.setattr(filling, "rows", slow_after_the_first)
    drop(page, *(write_text(tmp_path / f"{number}.txt", f"The rent is ${number + 1}00.") for number in range(5)))
    try:
        fill(page, ("rent", "What is the rent?", "text"))
        expect(page.locator("#table-status")).to_have_text("Read 1 of 5 files…")
        button(page, "Cancel").click()
        expect(page.get_by_text("not read yet")).to_have_count(4)
    finally:
        go_on.set()
    assert "not every column was read" in downloaded(page, "Download CSV", tmp_path).read_text(encoding="utf-8")
    assert "4.txt" not in read
    button(page, "Fill the table").click()
    expect(page.locator("#table button.sure")).to_have_count(5)
    assert read.count("0.txt") == 1


def test_what_most_needs_a_look_comes_first_and_how_an_unsure_cell_looks(page, tmp_path):
    texts = {"a": MANUAL[1], "b": "The kettle is red.", "c": "Mara wrote the manual. Tom wrote the manual."}
    drop(page, *(write_text(tmp_path / f"{name}.txt", text) for name, text in texts.items()))
    fill(page, ("author", MANUAL[0], "text"))
    expect(page.locator("#table-status")).to_have_text("The table is filled.")
    for order in ("bca", "acb"):
        page.locator("#table thead").get_by_role("button", name="author").click()
        expect(page.locator("#table tbody th")).to_have_text([f"{name}.txt" for name in order])
        reload_unwarned(page)
        expect(page.locator("#table tbody th")).to_have_text([f"{name}.txt" for name in order])
    for name, words, border in [("a.txt", "Sure", "solid"), ("c.txt", "Check this", "dashed")]:
        expect(cell(page, name, 0)).to_contain_text(words)
        expect(cell(page, name, 0)).to_have_css("border-top-style", border)


def test_fields_are_kept_saved_and_opened(page, tmp_path):
    given = 'kind = { question = "Which \\"kind\\"?", choices = ["a; b", "c"] }\n'
    given += '2031 = { question = "How much?", type = "money", decimal = ",", many = true, min_score = 0.5 }'
    page.get_by_label("Drop files").check()
    page.get_by_label("Open saved columns").set_input_files(path := write_text(tmp_path / "given.toml", given))
    expect(page.locator("#table-status")).to_have_text("Opened given.toml.")
    visit(page, page.url)
    page.get_by_label("Drop files").check()
    expect(page.get_by_label("Heading")).to_have_count(2)
    saved, opened = read_fields(downloaded(page, "Save the columns", tmp_path)), read_fields(path)
    assert [(each.name, each.type_name, each.settings.choices) for each in saved] == [
        ("kind", "choice", ["a; b", "c"]),
        ("2031", "money", None),
    ]
    assert (saved[0].settings.question, saved[1].settings) == ('Which "kind"?', opened[1].settings)
    page.get_by_label("Heading").first.fill("source")
    button(page, "Save the columns").click()
    expect(page.locator("#fields li").first.get_by_role("alert")).to_contain_text("Choose another heading")
    expect(page.get_by_label("Heading").first).to_be_focused()
    page.get_by_label("Choices").first.fill("")
    button(page, "Fill the table").click()
    expect(page.locator("#table-status")).to_have_text("Choose or drop some files first.")
    button(page, "Save the columns").click()
    expect(page.get_by_role("alert")).to_have_text("Write the choices, one on each line.")
    expect(page.get_by_role("alert")).to_be_in_viewport()


def test_work_is_called_done_only_once_a_reload_would_keep_it(page, tmp_path):
    page.get_by_label("Drop files").check()
    with busy_storage(page):
        page.get_by_label("Open saved columns").set_input_files(write_text(tmp_path / "given.toml", 'payer = "Who?"'))
        page.get_by_label("Choose files").set_input_files(write_text(tmp_path / "a.txt", "Acme pays."))
        expect(page.get_by_label("Heading")).to_have_value("payer")
        expect(page.locator("#files summary")).to_have_text("a.txt")
        assert not re.search("Opened|Added", page.locator("main").text_content())
        assert not page.evaluate(MAY_LEAVE)
    expect(page.locator("#table-status")).to_have_text("Opened given.toml.")
    expect(page.locator("#files-status")).to_have_text("Added 1 file.")
    reload_unwarned(page)
    expect(page.get_by_label("Heading")).to_have_value("payer")
    expect(page.locator("#files summary")).to_have_text("a.txt")


def test_an_answer_opens_in_its_document_on_its_own_page(page, start_server, tmp_path):
    page.set_viewport_size(NARROW)
    pages = [column(*["The shelves are made of oak."] * 30), column(FERRY[1]), column("Once the ferry left from Lima.")]
    for client in ("acme", "birch"):
        (tmp_path / client).mkdir()
    write_pdf(tmp_path / "acme" / "a.pdf", *pages)
    write_pdf(tmp_path / "birch" / "a.pdf", column("The bus leaves from Perth."))
    visit(page, start_server(Index.build(tmp_path, tmp_path)))
    ask(page, FERRY[0])
    for shown in (page.locator("#answers mark").first, page.locator("#answers .score").first):
        expect(shown).to_be_in_viewport(ratio=1)
    expect(page.locator("#answers li").first).to_contain_text("acme/a.pdf, page 2")
    assert not re.search(r"\b\d% likely|under 1%", page.locator("#answers").text_content())
    page.get_by_label("Show unlikely answers too").check()
    page.locator("#answers button.unsure", has=page.locator("strong", has_text="Lima")).first.click()
    expect(page.locator("#viewer-place")).to_have_text("page 3")
    expect(page.locator("#document mark")).to_be_in_viewport(ratio=1)
    expect(page.locator("#document")).to_contain_text("made of oak")
    assert fits_the_width(page)


def test_no_answer_shows_passages_and_a_correction_is_told(page):
    ask(page, "Who built the frery?")
    expect(page.get_by_role("status")).to_contain_text(re.compile('come nearest.*"Who built the ferry\\?"'))
    page.locator("#answers button.near").click()
    expect(page.locator("#document mark").last).to_have_text(FERRY[1])
    page.keyboard.press("Escape")
    button(page, "Ask it as I typed it").click()
    expect(page.get_by_role("status")).to_have_text("No answer found.")


def test_a_long_table_is_a_table_with_its_header_and_can_be_read_on(page, tmp_path):
    rows = "".join(f"part {number},,{number}\n" for number in range(900))
    drop(page, write_text(tmp_path / "a.csv", f"item,colour,price\n{rows}kettle,,4321\n"))
    ask(page, "What is the price of the kettle?")
    page.locator("#answers button").first.click()
    expect(page.locator("#document th")).to_have_text(["item", "colour", "price"])
    expect(page.locator("#document tr", has=page.locator("mark")).locator("td")).to_have_text(["kettle", "", "4321"])
    expect(page.locator("#document mark")).to_be_in_viewport()
    before = page.locator("#document tr").count()
    button(page, "Show earlier text").click()
    assert before < page.locator("#document tr").count() < 900


def test_a_documents_markup_stays_text(page, tmp_path):
    text = f'<img src=x onerror="document.title=1"> <b>bold</b>. {MANUAL[1]}'
    drop(page, write_text(tmp_path / "<img src=x>.txt", f"{text}\n\n| <i>a</i> | b |\n|-|-|\n| <img src=y> | 2 |"))
    ask(page, MANUAL[0])
    expect(page.locator("#answers li").first).to_contain_text(text)
    fill(page, ("<b>who</b>", MANUAL[0], "text"))
    open_cell(page, "<img src=x>.txt", 0)
    expect(page.locator("#document p").first).to_have_text(text)
    assert (page.locator("img, b, i").count(), page.title()) == (0, "rasor")


def test_an_old_answer_goes_with_its_text_or_its_file(page, tmp_path):
    page.get_by_label("Paste text").check()
    page.get_by_label("Text", exact=True).fill(f"{filler(1)}🚀🚀 {FERRY[1]}")
    ask(page, FERRY[0])
    page.locator("#answers button").first.click()
    expect(page.locator("#document mark")).to_have_text("Oslo")
    button(page, "Close").click()
    page.get_by_label("Text", exact=True).fill(MANUAL[1])
    expect(page.locator("#answers li")).to_have_count(0)
    drop(page, write_docx(tmp_path / "a.docx", MANUAL[1]))
    ask(page, MANUAL[0])
    expect(page.locator("#answers mark")).to_have_text("Mara")
    page.get_by_label("Choose files").set_input_files(write_text(tmp_path / "b.txt", "Blue."))
    expect(page.locator("#answers li")).to_have_count(0)


def test_a_question_goes_to_all_the_files_of_a_chosen_folder(page, leases):
    page.get_by_label("Drop files").check()
    page.get_by_label("Choose a folder").set_input_files(leases)
    expect(page.locator("#files summary")).to_have_text("3 files")
    ask(page, "What is the rent for Birch?")
    expect(page.locator("#answers li")).to_contain_text([re.compile(r"\$900.*birch/lease.txt")])
    expect(page.get_by_role("status")).to_contain_text("broken.pdf is damaged")


@pytest.mark.parametrize("fault", ["edited", "large", "scanned"])
def test_a_files_fault_is_told_in_the_pages_own_words(page, tmp_path, fault):
    text = {"edited": MANUAL[1], "large": "a " * 2**21}.get(fault)
    drop(page, path := write_text(tmp_path / "a.txt", text) if text else write_pdf(tmp_path / "a.pdf", PICTURE))
    if fault == "edited":
        os.utime(write_text(path, "Tom wrote the manual."), (0, 10**9))
    ask(page, MANUAL[0])
    causes = {"edited": "changed or moved", "large": "larger than the 2 MiB", "scanned": "not set up to read scans"}
    expect(page.get_by_role("status")).to_contain_text(causes[fault])
    expect(page.get_by_role("status")).not_to_contain_text("--")
    if fault == "edited":
        drop(page, path)
        expect(page.locator("#files-status")).to_contain_text("a (2).txt")
        ask(page, MANUAL[0])
        expect(page.locator("#answers li", has_text="a (2).txt").locator("mark")).to_have_text("Tom")
        expect(page.locator("#answers li", has_text="a.txt").locator("mark")).to_have_text("Mara")


def test_several_files_are_asked_whatever_their_sizes_and_the_answers_can_be_taken_away(page, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    padding = f"<!-- {'a' * 1_700_000} -->"  # it fits in a request alone, but not in Base64
    texts = {"a.txt": MANUAL[1], "b.html": f"{padding}<p>Tom wrote the manual.</p>", "c.txt": "a " * 2**21}
    drop(page, *(write_text(tmp_path / name, text) for name, text in texts.items()))
    ask(page, MANUAL[0])
    expect(page.get_by_role("status")).to_contain_text("c.txt is larger than the 2 MiB")
    with downloaded(page, "Download the answers", tmp_path).open(encoding="utf-8-sig") as table:
        assert {row["source"]: row["answer"] for row in csv.DictReader(table)} == {"a.txt": "Mara", "b.html": "Tom"}
    button(page, "Copy the answers").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert "“Tom”, b.html" in page.evaluate("navigator.clipboard.readText()")
    ask(page, NO_ANSWER)
    expect(page.get_by_role("status")).to_contain_text("come nearest")
    page.locator("#answers button.near", has_text="Mara").click()
    expect(page.locator("#document mark")).to_have_text(MANUAL[1])


def test_a_reload_keeps_the_text_and_back_goes_to_the_last_view(page):
    page.get_by_label("Paste text").check()
    page.get_by_label("Text", exact=True).fill(FERRY[1])
    page.get_by_label("Question").fill(FERRY[0])
    reload_unwarned(page)
    page.wait_for_selector("body[data-ready]")
    button(page, "Ask").click()
    page.locator("#answers button").first.click()
    expect(page.locator("#document mark")).to_have_text("Oslo")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    expect(page.locator("#answers mark").first).to_have_text("Oslo")
    page.go_back()
    expect(page.get_by_label("Search the index")).to_be_checked()


def test_an_answer_does_not_open_in_another_document_after_the_index_is_built_again(page, start_server, tmp_path):
    write_text(tmp_path / "files" / "b.txt", FERRY[1])
    visit(page, start_server(Index.build(tmp_path / "files", tmp_path / "index")))
    ask(page, FERRY[0])
    expect(page.locator("#answers li").first).to_contain_text("b.txt")
    (tmp_path / "files" / "b.txt").unlink()
    write_text(tmp_path / "files" / "a.txt", f"{FERRY[1]} It is red.")
    Index.build(tmp_path / "files", tmp_path / "index")
    page.locator("#answers button").first.click()
    expect(page.locator("#viewer-status")).to_contain_text("Ask again")
    expect(page.locator("#document")).to_be_empty()


def test_each_fault_of_a_token_is_named_and_it_lasts_for_the_tab(page, start_server, index):
    visit(page, address := start_server(index, token="sesame"))
    for token, said in [("", "Enter the token"), ("open", "is wrong"), ("sesame’", "character “’”")]:
        page.get_by_label("Token").fill(token)
        ask(page, FERRY[0])
        expect(page.get_by_role("status")).to_contain_text(said)
        expect(page.get_by_label("Token")).to_be_focused()
    page.get_by_label("Token").fill("sesame")
    visit(page, address)
    ask(page, NO_ANSWER)
    expect(page.get_by_role("status")).to_have_text("No answer found.")


@pytest.fixture
def proxy(tmp_path):
    """Starts nginx as docs/serving.md sets it up, before a server, and returns the address with its prefix."""
    if not NGINX and not IS_REQUIRED:
        pytest.skip("needs nginx")
    started = []

    def start(address):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        manual = (PROJECT / "docs" / "serving.md").read_text(encoding="utf-8")
        location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("http://127.0.0.1:8000", address)
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        site = f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
        config = write_text(tmp_path / "nginx.conf", f"daemon off; master_process off; pid pid; events {{}} {site}")
        started.append(subprocess.Popen([NGINX, "-p", tmp_path, "-c", config, "-e", "stderr"]))
        while started[-1].poll() is None and not (tmp_path / "pid").exists():
            time.sleep(0.02)
        return f"http://127.0.0.1:{port}/rasor"

    yield start
    for each in started:
        each.terminate()
        each.wait()


@pytest.mark.parametrize("token", [None, "sesame"])
def test_the_page_works_behind_a_proxy(page, proxy, start_server, index, leases, tmp_path, token):
    visit(page, proxy(start_server(index, token)))
    if token:
        page.get_by_label("Token").fill(token)
    drop(page, leases)
    fill(page, ("rent", "What is the rent?", "money"))
    expect(page.locator("#table-status")).to_contain_text("is filled")
    assert "1850" in downloaded(page, "Download CSV", tmp_path).read_text(encoding="utf-8")


def test_the_reference_runs_its_examples_offline_and_behind_a_proxy(page, proxy, start_server):
    visit(page, address := proxy(start_server(token="sesame")))
    page.get_by_role("link", name="API").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill("sesame")
    page.keyboard.press("Enter")
    page.locator(".close-modal").click()
    paths = page.request.get(f"{address}/openapi.json").json()["paths"]
    expect(page.locator(".opblock")).to_have_count(len(paths))
    for path in ("/ask", "/ask/file"):
        route = page.locator(f".opblock:has([data-path='{path}'])")
        route.locator(".opblock-summary-control").click()
        expect(route.locator(".execute")).to_be_visible()
        if route.locator("input[type=file]").count():
            route.get_by_label("Request content type").select_option("text/plain")
        route.locator(".execute").click()
        expect(route.locator(".live-responses-table tbody .response-col_status")).to_have_text("200", timeout=30_000)
        expect(route.locator(".request-url")).to_contain_text(address)
        expect(route.locator(".live-responses-table")).to_contain_text("31 March 2030")


def test_entities_are_marked_in_the_text_and_in_files(page, start_server, tmp_path):
    finding = page.get_by_role("button", name="find the entities")
    expect(finding).to_be_hidden()
    visit(page, start_server(tagger=Tagger.train(PAIRS)))
    page.get_by_label("Text", exact=True).fill("🚀 <b>We</b> met Tom Keane in Lima.")
    finding.click()
    page.get_by_role("button", name=re.compile("PER: Tom Keane")).click()
    expect(page.locator("#document mark[data-note^=LOC]")).to_have_text("Lima")
    expect(page.locator("#document")).to_contain_text("<b>We</b>")
    page.keyboard.press("Escape")
    write_text(tmp_path / "letters" / "a.txt", PAIRS[0][0])
    write_text(tmp_path / "letters" / "b.pdf", "cut")
    drop(page, tmp_path / "letters")
    finding.click()
    expect(page.locator("#status")).to_contain_text(re.compile("Found 2 mentions.*skipped letters/b.pdf"))


def test_the_reports_scores_fit_a_narrow_screen(browser, rasor, tmp_path):
    data, report = tiny.write_json(tmp_path / "data.json", tiny.squad(4)), tmp_path / "report.html"
    assert rasor("evaluate", data, "--model", "fast", "--report", report).status == 0
    page = browser.new_page(viewport=NARROW)
    page.set_content(report.read_text(encoding="utf-8"))
    page.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true })")
    hidden = page.locator(".table").evaluate_all("all => all.map(each => each.scrollWidth - each.clientWidth)")
    assert (set(hidden), fits_the_width(page)) == ({0}, True)
