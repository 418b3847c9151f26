"""Checking and correcting a table on the page, in headless Chromium."""

import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pdf_files
import pytest
import stored_page
from browsing import (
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
    shown,
    tab_to,
    visit,
)
from document_files import write_text
from lxml import etree
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect
from scripted_judge import ScriptedJudge

from rasor import Reader, extract

RENT = "rent", "What is the rent?", "money"
RED, BLUE = "1 0 0 rg", "0 0 1 rg"


def write_lease(path, rotate=0):
    """The rent is red and the keeper's name blue, so that a picture of the screen shows where they are."""
    cover = pdf_files.lines("This lease is between two parties.", "It has two pages.")
    terms = pdf_files.text("Keeper:", 300, 660) + pdf_files.text("Mara Jo Keane", 345, 660, state=BLUE)
    terms += pdf_files.text("The rent is", 300, 700) + pdf_files.text("$1,850", 352, 700, state=RED)
    path.write_bytes(pdf_files.pdf(cover, terms, rotate=rotate))
    return path


def ink(page, channel):
    """The sides of what is drawn in this colour, on the screen."""
    page.evaluate("document.querySelectorAll('.box').forEach(each => { each.style.opacity = 0 })")
    sheet = page.locator("#document").bounding_box()
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=sheet))).convert("RGB"), dtype=int)
    down, across = np.nonzero(pixels[..., channel] - np.delete(pixels, channel, axis=2).max(axis=2) > 90)
    inside = (across > 3) & (down > 3) & (across < sheet["width"] - 4) & (down < sheet["height"] - 4)  # not the focus
    across, down = across[inside] + sheet["x"], down[inside] + sheet["y"]
    return np.array([across.min(), down.min(), across.max() + 1, down.max() + 1])


def type_value(page, file, number, value):
    keyboard = open_cell(page, file, number)
    keyboard.press("e")
    keyboard.type(f"{value}\n")
    expect(page.locator("#viewer")).to_be_hidden()


def table_of(page, folder):
    with downloaded(page, "Download CSV", folder).open(encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


@pytest.mark.parametrize("rotate", [0, 90])
def test_the_box_lies_on_the_answers_words_at_two_zooms(page, tmp_path, rotate):
    drop(page, write_lease(tmp_path / "lease.pdf", rotate))
    fill(page, RENT, ("keeper", "Who is the keeper?", "text"))
    keyboard = open_cell(page, "lease.pdf", 0)
    expect(page.locator("#page-number")).to_have_text("Page 2 of 2")
    expect(page.locator(".box.faint")).to_have_count(1)
    for zoom, presses in [(1, 0), (2, 2)]:
        for _ in range(presses):
            keyboard.press("+")
        expect(page.locator("#zoom")).to_have_text(f"{100 * zoom}%")
        expect(marked := page.locator(".box:not(.faint)")).to_be_in_viewport(ratio=0.99)
        box = marked.bounding_box()
        sides = np.array([box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]])
        assert np.abs(sides - ink(page, 0)).max() <= 4 * zoom  # a line is a little higher than its ink
        assert (box["height"] > box["width"]) == bool(rotate)
    keyboard.press("PageUp")
    expect(page.locator("#page-number")).to_have_text("Page 1 of 2")
    expect(page.locator(".box")).to_have_count(0)


def test_the_box_lies_on_the_answers_words_in_a_picture(page, start_server, tmp_path):
    drawing, font = ImageDraw.Draw(picture := Image.new("RGB", (900, 300), "white")), ImageFont.load_default(36)
    drawing.text((60, 100), "Monthly rent:", "black", font)
    drawing.text((560, 100), "$1,850", "red", font)
    picture.save(path := tmp_path / "lease.png")
    visit(page, start_server(ocr=True))
    drop(page, path)
    fill(page, RENT)
    open_cell(page, "lease.png", 0)
    box = page.locator(".box").bounding_box()
    sides = np.array([box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]])
    assert np.abs(sides - ink(page, 0)).max() <= 14  # a recognised line has a margin


def test_a_click_takes_a_word_and_a_drag_several(page, tmp_path):
    drop(page, write_lease(tmp_path / "lease.pdf"))
    fill(page, ("rent", RENT[1], "text"))
    keyboard = open_cell(page, "lease.pdf", 0)
    left, top, right, bottom = ink(page, 2).tolist()
    page.mouse.click(right - 3, middle := (top + bottom) / 2)
    expect(page.locator("#value")).to_have_value("Keane")
    page.mouse.move(right - 3, middle)
    page.mouse.down()
    page.mouse.move(left + 3, middle)
    page.mouse.up()
    expect(page.locator("#value")).to_have_value("Mara Jo Keane")
    keyboard.press("Enter")
    expect(cell(page, "lease.pdf", 0)).to_have_text("Mara Jo KeaneChecked by you")


def test_a_correction_survives_a_reload_a_new_wording_the_file_again_and_a_second_tab(page, address, tmp_path):
    drop(page, path := write_lease(tmp_path / "lease.pdf"))
    fill(page, RENT, ("again", *RENT[1:]))
    settled(page)
    visit(other := page.context.new_page(), address)
    type_value(page, "lease.pdf", 0, "1900")
    expect(cell(other, "lease.pdf", 0)).to_contain_text("1900Checked by you")
    expect(cell(other, "lease.pdf", 1)).not_to_contain_text("Checked")
    settled(page)

    page.get_by_label("What to ask").first.fill("What is the rent")
    other.get_by_label("Heading").last.fill("second")
    expect(other.get_by_label("What to ask").first).to_have_value("What is the rent")
    expect(page.get_by_label("Heading").last).to_have_value("second")
    other.close()
    page.get_by_label("What to ask").first.fill("How much is paid each month?")
    page.locator("#fields li").first.get_by_role("button", name="Remove").click()
    page.locator("#files summary").click()
    button(page, "Remove all files").click()
    reload_unwarned(page)
    page.wait_for_selector("body[data-ready]")
    os.utime(path, (0, 10**9))
    drop(page, path)
    button(page, "Bring back “rent”, with 1 check").click()
    button(page, "Fill the table").click()
    settled(page)
    [row] = table_of(page, tmp_path)
    assert (row["rent"], row["second"], row["checked"]) == ("1900", "1850", "only rent")


def test_a_correction_is_read_by_its_documents_conventions_and_then_never_changes(page, tmp_path):
    text = "Netto: 12,50 €. Gesamt: 1.200,75 €. Preis je Liter: 1,659 €. Rabatt: ($350.00)\n\nDate: 03/04/2031"
    drop(page, write_text(tmp_path / "a.txt", text))
    fill(
        page,
        ("price", "What is the total?", "money"),
        ("2031", "What is the net?", "money"),
        ("on", "What is the date?", "date"),
    )
    page.get_by_label("03/04 means").last.select_option("mdy")
    button(page, "Fill the table").click()
    type_value(page, "a.txt", 0, "1,659 €")
    open_cell(page, "a.txt", 1)
    page.get_by_label("Find words").fill("350")
    button(page, "Find next").click()
    expect(page.locator("#value")).to_have_value("-350.00")
    button(page, "Use this value").click()
    keyboard = open_cell(page, "a.txt", 2)
    page.locator("#value").fill("soon")
    keyboard.press("Enter")
    expect(page.locator("#value-status")).to_contain_text("Choose it again to keep just the words")
    button(page, "It is right").click()
    page.get_by_label("03/04 means").last.select_option("dmy")
    button(page, "Fill the table").click()
    settled(page)
    header, row = openpyxl.load_workbook(downloaded(page, "Download XLSX", tmp_path)).active.values
    assert list(zip(header, row, strict=True))[1:4] == [("price", 1.659), ("2031", -350), ("on", datetime(2031, 3, 4))]


def test_a_lists_items_are_checked_one_by_one(page, tmp_path):
    drop(page, write_text(tmp_path / "a.txt", "The permitted pets are cats, dogs and fish. Ask about rabbits."))
    page.get_by_label("Several").check()
    fill(page, ("pets", "Which pets are permitted?", "text"))
    expect(cell(page, "a.txt", 0)).to_contain_text("Check this")
    open_cell(page, "a.txt", 0)
    button(page, "Remove: dogs").click()
    shown(page)
    page.locator("#value").fill("rabbits")
    button(page, "Add it to the list").click()
    expect(page.locator("#cell-value li div")).to_have_text(
        [re.compile("catsSure"), re.compile("fishSure"), "rabbitsChecked by you"]
    )
    shown(page).press("Escape")
    [row] = table_of(page, tmp_path)
    assert (row["pets"], row["checked"], row["check"]) == (
        "cats\nfish\nrabbits",
        "",
        "pets: only some items are checked",
    )
    open_cell(page, "a.txt", 0).press("Enter")
    assert table_of(page, tmp_path)[0]["checked"] == "yes"


def test_a_review_by_keyboard_on_a_narrow_screen(page, tmp_path):
    page.set_viewport_size(NARROW)
    drop(page, write_text(tmp_path / "a.txt", "A kettle costs $40. A cup costs $3."), write_lease(tmp_path / "b.pdf"))
    fill(page, ("fine", "What is the penalty for smoking?", "money"), ("ship", "When does the ferry sail?", "date"))
    settled(page)
    tab_to(page, button(page, "Review 4 cells")).press("Enter")

    def press(key, left):
        shown(page).press(key)
        expect(page.locator("#left")).to_have_text(left)

    expect(page.locator("#options button")).to_have_count(2)
    second = page.locator("#options .value").nth(1).text_content()
    press("2", "3 cells left")
    press("s", "2 cells left")
    press("u", "3 cells left")
    press("n", "2 cells left")
    expect(page.locator("#viewer-title")).to_have_text("b.pdf")
    expect(page.locator("#document canvas")).to_be_in_viewport()
    assert page.locator("#viewer").evaluate("each => each.scrollWidth <= each.clientWidth")
    press("n", "1 cell left")
    press("u", "2 cells left")
    shown(page).press("e")
    page.keyboard.type("7\n")
    expect(page.locator("#left")).to_have_text("1 cell left")
    shown(page).press("Enter")
    expect(button(page, "No cell needs a look")).to_be_visible()
    expect(cell(page, "b.pdf", 1)).to_be_focused()
    assert [(row["fine"], row["ship"], row["checked"]) for row in table_of(page, tmp_path)] == [
        (second, "", "yes"),
        ("7", "", "yes"),
    ]
    assert fits_the_width(page)


def test_corrections_teach_the_other_rows_and_the_download_teaches_extract(page, tmp_path):
    folder, names = tmp_path / "orders", ["Alder", "Birch", "Cedar", "Hazel", "Larch"]
    for number, name in enumerate(names):
        write_text(
            folder / f"{name}.txt",
            f"Order for {name}\n\nTotal: ${900 + number}\nOur share: ${40 + number}\nPost: ${7 + number}",
        )
    drop(page, folder)
    fill(page, ("owed", "What is the total?", "money"))
    settled(page)
    expect(cell(page, "Larch", 0)).to_contain_text("$904")
    for number, name in enumerate(names[:3]):
        type_value(page, name, 0, 40 + number)
    settled(page)
    expect(cell(page, "Larch", 0)).to_contain_text(re.compile(r"\$44.*Changed from “904”"))
    expect(page.locator("#table .changed")).to_have_count(2)
    expect(page.locator("#table .accuracy")).to_have_text("3 of 3 right")
    page.locator("#next button").first.click()
    expect(page.locator("#viewer-title")).to_have_text(re.compile("Hazel|Larch"))
    shown(page).press("Escape")

    (elsewhere := tmp_path / "downloads").mkdir()
    table = downloaded(page, "Download XLSX", elsewhere)
    records = list(extract({"owed": {"question": "What is the total?", "type": "money"}}, folder, examples=table))
    assert [record["owed"].value for record in records] == [Decimal(40 + number) for number in range(5)]
    assert [bool(record.checked) for record in records] == [True, True, True, False, False]


def test_ready_columns_come_with_one_click_and_the_earlier_ones_can_come_back(page):
    page.get_by_label("Drop files").check()
    page.get_by_label("What to ask").fill(RENT[1])
    button(page, "Invoices").click()
    expect(page.get_by_label("Heading").first).to_have_value("supplier")
    count = page.locator("#fields > li").count()
    button(page, "Bring back").click()
    expect(page.locator("#fields > li")).to_have_count(count + 1)


def test_line_items_are_set_up_corrected_and_downloaded_and_their_sum_is_checked(page, tmp_path):
    folder, text = tmp_path / "bills", "2 x Tea   5.00\nScone     3.20\nJam       1.00\nTotal     9.20\n\nFree: Mint"
    drop(page, write_text(folder / "a.txt", text))
    page.locator("select[name=type]").select_option("rows")
    button(page, "Add a column").click()
    total = page.locator("#fields > li").last
    total.get_by_label("What to ask").fill("What is the total?")
    total.get_by_label("Heading").fill("total")
    total.locator("select[name=type]").select_option("money")
    total.get_by_label("Must equal").fill("sum(items.price)")
    button(page, "Fill the table").click()
    expect(total.get_by_role("alert")).to_contain_text("price")
    total.get_by_label("Must equal").fill("sum(items.amount)")
    button(page, "Fill the table").click()
    expect(cell(page, "a.txt", 0)).to_contain_text("3 lines")

    open_cell(page, "a.txt", 0)
    for step, value in [("Remove row 3", None), ("amount of row 2", "3.50"), ("Add a row", "Mint")]:
        button(page, step).click()
        shown(page)
        if value:
            page.locator("#value").fill(value)
            page.locator("#value").press("Enter")
            expect(page.locator("#items .corrected", has_text=value)).to_be_visible()
            shown(page)
    button(page, "All these are right").click()
    settled(page)
    expect(cell(page, "a.txt", 1)).to_contain_text("total is 0.70 more than")

    arrived = []
    page.on("download", lambda each: arrived.append(each))
    with page.expect_download(lambda each: each.suggested_filename == "table.items.csv"):
        button(page, "Download CSV").click()
    for each in arrived:
        each.save_as(tmp_path / each.suggested_filename)
    fields = downloaded(page, "Save the columns", tmp_path)
    for table in (tmp_path / "table.csv", downloaded(page, "Download XLSX", tmp_path)):
        [record] = extract(fields, folder, examples=table)
        lines = [(row["description"].text, row["amount"] and row["amount"].value) for row in record["items"]]
        assert (lines, record.checked) == ([("Tea", 5), ("Scone", Decimal("3.50")), ("Mint", None)], ("items",))


def test_the_first_storages_selected_words_and_orphaned_corrections_are_upgraded(browser, address, tmp_path):
    text, gone = "Gesamt: 1.200,75 €. Preis: 1,659 €.", write_text(tmp_path / "gone.txt", "The price is $5.")
    os.utime(gone, (0, 7))

    def corrected(name, whole, question, words):
        answer = {"text": words, "start": (start := whole.index(words)), "end": start + len(words), "score": 1}
        stamp = json.dumps([name, len(whole), 7000], separators=(",", ":"))
        return {"id": stamp, "name": name, "text": whole, "answers": {"$map": [[question, [answer]]]}}

    kept = corrected("a.txt", f"An earlier reading. {text}", "What is the price?", "1,659 €")
    kept["answers"]["$map"].append(["An earlier wording?", []])
    keys = {"question": "What is the price?", "type": "money", "many": False}
    shelves = {
        "files": [{"id": kept["id"], "name": "a.txt", "content": {"$file": base64.b64encode(text.encode()).decode()}}],
        "fields": [{"id": "latest", "fields": [{"name": "price", "keys": keys}]}],
        "rows": [{"id": kept["id"], "error": None, "warnings": [], "answers": {"$map": []}}],
        "corrections": [kept, corrected("gone.txt", gone.read_text(), keys["question"], "$5")],
    }
    with browser.new_page() as page:
        page.goto(f"{address}/health")
        page.evaluate(stored_page.RESTORE, json.dumps({"name": "rasor /", "version": 1, "shelves": shelves}))
        visit(page, address)
        expect(button(page, "Bring back “An earlier wording?”, with 1 check")).to_be_visible()
        open_cell(page, "a.txt", 0)
        expect(page.locator("#document mark")).to_have_text("1,659 €")
        page.keyboard.press("Escape")
        drop(page, gone)
        expect(cell(page, "gone.txt", 0)).to_contain_text("Checked by you")
        assert [row["price"] for row in table_of(page, tmp_path)] == ["1.659", "5"]


def write_terms(path, what, pets):
    ending = "3. Termination\n\n3.1 Either side may give a month's notice.\n\n3.2 The landlord may evict for arrears."
    rules = f"2. Rules. {pets} Keep the dog outside.\n\n{ending}\n\n4. Law. {'The courts of Ohio decide. ' * 20}"
    return write_text(path, f"1. Premises. The {what} is let.\n\n{rules}")


def test_verdicts_and_clauses_are_set_up_seen_and_corrected_by_keyboard(page, tmp_path, monkeypatch):
    monkeypatch.setattr(Reader, "_judge", ScriptedJudge())
    page.set_viewport_size(NARROW)
    write_terms((folder := tmp_path / "in") / "a.txt", "flat", "Pets are not allowed.")
    write_terms(folder / "b.txt", "shop", "Smoking is banned.")
    drop(page, folder)
    fill(
        page,
        ("pets", "Are pets allowed?", "yes_no"),
        ("ending", "Quote the termination clause.", "clause"),
        ("kind", "What is let?", "category"),
    )
    expect(page.locator("#mistake")).to_contain_text("at least two categories")
    page.keyboard.type("home = flat\n2031: trade = shop\nland")
    tab_to(page, button(page, "Fill the table")).press("Enter")
    settled(page)
    expect(cell(page, "a.txt", 0)).to_contain_text("no“Pets are not allowed.”Sure")
    expect(cell(page, "b.txt", 0)).to_contain_text("not stated")
    expect(cell(page, "a.txt", 1)).to_contain_text("3. Termination")
    expect(cell(page, "b.txt", 2)).to_contain_text("2031: trade“The shop is let.”")

    def opened(file, number, finding=None):
        tab_to(page, cell(page, file, number)).press("Enter")
        keyboard = shown(page)
        expect(page.locator("#options button").first).to_be_visible()
        if finding:
            keyboard.press("f")
            keyboard.type(f"{finding}\n")
            tab_to(page, page.locator("#absent"))
        return keyboard

    opened("a.txt", 0).press("1")
    expect(cell(page, "a.txt", 0)).to_have_text(re.compile("^yes.*Checked by you"))
    keyboard = opened("a.txt", 1)
    keyboard.press("e")
    keyboard.type("9\n")
    expect(page.locator("#value-status")).to_contain_text("has no clause")
    keyboard.press("Backspace")
    keyboard.type("4\n")
    expect(cell(page, "a.txt", 1)).to_contain_text(re.compile(r"^4\. Law.{150,200}…Checked"))
    keyboard = opened("a.txt", 2)
    keyboard.press("e")
    keyboard.type("LAND\n")
    expect(cell(page, "a.txt", 2)).to_have_text("landChecked by you")
    keyboard = opened("b.txt", 0, "Keep the dog outside")
    expect(page.locator("#value-status")).to_have_text("Now choose yes or no.")
    keyboard.press("2")
    expect(cell(page, "b.txt", 0)).to_have_text("no“Keep the dog outside”Checked by you")
    opened("b.txt", 1, "evict")
    tab_to(page, button(page, "Use this value")).press("Enter")
    expect(cell(page, "b.txt", 1)).to_have_text("3.2 The landlord may evict for arrears.Checked by you")
    settled(page)
    assert fits_the_width(page)
    expect(button(page, "Download 0 corrections")).to_be_visible()

    reload_unwarned(page)
    expect(page.get_by_label("Categories").last).to_have_value("home = flat\n2031: trade = shop\nland")
    fields = downloaded(page, "Save the columns", tmp_path)
    first, second = extract(fields, folder, examples=downloaded(page, "Download XLSX", tmp_path))
    assert (first["pets"].value, first["kind"].value, first["ending"].text[:6]) == (True, "land", "4. Law")
    assert (second["pets"].value, second["ending"].text[:3], second.checked) == (False, "3.2", ("pets", "ending"))


def test_libreoffice_finds_real_dates_and_amounts_in_the_workbook(page, tmp_path):
    if not (office := shutil.which("soffice")):
        pytest.skip("needs LibreOffice")
    drop(page, write_text(tmp_path / "a.txt", "Date: 14 March 2031\nTotal: $1,850.50\nNote: =1+1"))
    fill(page, ("on", "What is the date?", "date"), ("total", "What is the total?", "money"), ("note", "Note?", "text"))
    type_value(page, "a.txt", 2, "=1+1")
    workbook = downloaded(page, "Download XLSX", tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([office, profile, "--headless", "--convert-to", "fods", workbook.name], cwd=tmp_path, check=True)
    cells = etree.parse(workbook.with_suffix(".fods")).iterfind(".//{*}table-row[2]/{*}table-cell")
    _, on, total, note, *_ = ({etree.QName(key).localname: value for key, value in each.items()} for each in cells)
    assert (on["value-type"], on["date-value"]) == ("date", "2031-03-14")
    assert (total["value-type"], total["value"]) == ("float", "1850.5")
    assert (note["value-type"], "formula" in note) == ("string", False)


def test_a_yes_or_no_question_shows_its_verdict_or_that_it_is_not_stated(page, tmp_path, monkeypatch):
    monkeypatch.setattr(Reader, "_judge", ScriptedJudge())
    page.get_by_label("Paste text").check()
    page.get_by_label("Text", exact=True).fill("The rent is $900. Pets are not allowed.")
    ask(page, "Are pets allowed?")
    expect(page.locator("#answers strong")).to_have_text("no")
    expect(page.locator("#answers mark")).to_have_text("Pets are not allowed.")
    with downloaded(page, "Download the answers", tmp_path).open(encoding="utf-8-sig") as table:
        [row] = csv.DictReader(table)
    assert (row["answer"], row["answer_quote"]) == ("no", "Pets are not allowed.")
    ask(page, "Is smoking allowed?")
    expect(page.locator("#status")).to_have_text("Not stated.")
