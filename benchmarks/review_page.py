"""How long the page keeps a person waiting who checks a labelled folder, and how right the table then is.

python benchmarks/review_page.py FOLDER --rows 10

The folder is as for real_folders.py. Chromium fills its table on a `rasor serve` of its own. Then it checks the rows
that the page suggests: it accepts a right cell, and types the label into a wrong one. "rows updated" runs from a check
until every row has learned from it. "next page" runs from the key that settles a row until another document's page is
drawn, while the rows are learning. Needs Chromium and playwright.
"""

import argparse
import csv
import json
import re
import shutil
import statistics
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from machine import describe_cpu
from playwright.sync_api import sync_playwright
from real_folders import alternatives, is_right
from short_requests import served

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def until(page, condition):
    """The seconds that it took."""
    began = time.perf_counter()
    while not page.evaluate(condition):
        time.sleep(0.01)
    return time.perf_counter() - began


def learned(page):
    return until(page, "!document.getElementById('fill').hidden")


def drawn(page):
    return until(page, "document.getElementById('document').ariaBusy === 'false'")


def table(page):
    with page.expect_download() as coming:
        page.get_by_role("button", name="Download CSV").click()
    with Path(coming.value.path()).open(encoding="utf-8-sig") as rows:
        return {row["source"]: row for row in csv.DictReader(rows)}


def check_row(page, name, fields, labels):
    """The seconds after each of its cells until the rows had learned."""
    seconds = []
    for number, (field, keys) in enumerate(fields.items()):
        if (label := labels.get(field)) is None:
            continue
        is_accepted = fits(table(page)[name][field], label, keys)
        page.locator("#table tbody tr", has_text=name).locator("td button").nth(number).click()
        drawn(page)
        if not is_accepted:
            page.locator("#value").fill(str(alternatives(label)[0]))
        began = time.perf_counter()
        page.locator("#confirm" if is_accepted else "#use-value").dispatch_event("click")
        until(page, "!document.getElementById('viewer').open")
        learned(page)
        seconds.append(time.perf_counter() - began)
    return seconds


def next_pages(page, count):
    """A person takes a second or more over a cell."""
    seconds = []
    page.locator("#review").click()
    for _ in range(count):
        drawn(page)
        time.sleep(1)
        title, began = page.locator("#viewer-title").text_content(), time.perf_counter()
        page.keyboard.press("a")
        drawn(page)
        if not page.locator("#viewer").is_visible():
            break
        if page.locator("#viewer-title").text_content() == title:
            page.keyboard.press("s")
        else:
            seconds.append(time.perf_counter() - began)
    return seconds


def share_right(rows, fields, labels):
    graded = [
        fits(rows[name][field], label, fields[field])
        for name, own in labels.items()
        if name in rows
        for field, label in own.items()
        if label is not None
    ]
    return f"{sum(graded) / len(graded):.1%} of {len(graded)} cells"


def fits(value, label, keys):
    is_an_amount = keys.get("type") == "money" and re.fullmatch(r"-?[\d.]+", value)
    return any(
        is_right(Decimal(value) if is_an_amount else value or None, one, keys.get("type"))
        for one in alternatives(label)
    )


def show(what, seconds):
    if seconds:
        print(f"{what}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s, of {len(seconds)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10, help="how many to check")
    parser.add_argument("--documents", type=int, help="take only so many")
    options = parser.parse_args()
    expected = json.loads((options.folder / "expected.json").read_text(encoding="utf-8"))
    fields, labels = expected["fields"], dict(list(expected["documents"].items())[: options.documents])
    print(describe_cpu())
    with served() as address, sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(0)
        page.goto(address)
        page.get_by_label("Drop files").check()
        toml = (
            f"{json.dumps(name)}.{key} = {json.dumps(value)}\n"
            for name, keys in fields.items()
            for key, value in keys.items()
        )
        (columns := Path(scratch, "fields.toml")).write_text("".join(toml), encoding="utf-8")
        page.get_by_label("Open saved columns").set_input_files(columns)
        page.get_by_text("Opened fields.toml").wait_for()
        page.get_by_label("Choose files").set_input_files([options.folder / "documents" / name for name in labels])
        page.get_by_text("Added").wait_for()
        page.get_by_role("button", name="Fill the table").click()
        print(f"{len(labels)} documents filled in {learned(page):.0f} s")
        print("right:", share_right(table(page), fields, labels))
        updates, left = [], dict(labels)
        for _ in range(options.rows):
            suggested = [each.removeprefix("Check ") for each in page.locator("#next button").all_text_contents()]
            name = next(each for each in [*suggested, *left] if each in left)
            updates += check_row(page, name, fields, left.pop(name))
        rows = table(page)
        print(f"after {options.rows} rows, right:", share_right(rows, fields, labels))
        print("of the other rows:", share_right(rows, fields, left))
        show("rows updated", updates)
        show("next page", next_pages(page, 10))


if __name__ == "__main__":
    main()
