"""Using the page as a person does."""

import os

from playwright.sync_api import expect

IS_REQUIRED = bool(os.environ.get("RASOR_REQUIRE_BROWSER"))
NARROW = {"width": 360, "height": 640}
PATIENCE = 60_000
MAY_LEAVE = "() => dispatchEvent(new Event('beforeunload', { cancelable: true }))"

expect.set_options(timeout=PATIENCE)


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("body[data-ready]")


def drop(page, *paths):
    """As the system drops them, so that a folder is a folder."""
    session, data = (
        page.context.new_cdp_session(page),
        {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1},
    )
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 100, "y": 30, "data": data})
    expect(page.locator("#files-status")).to_contain_text("Added")


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.get_by_label("Question").press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name)


def fill(page, *fields):
    for number, (name, question, kind) in enumerate(fields):
        if number:
            button(page, "Add a column").click()
        page.get_by_label("What to ask").last.fill(question)
        page.get_by_label("Heading").last.fill(name)
        page.locator("select[name=type]").last.select_option(kind)
    button(page, "Fill the table").click()


def settled(page):
    """Every row has learned from every check."""
    expect(page.locator("#table-status")).to_contain_text("The table is filled")
    expect(button(page, "Fill the table")).to_be_visible()


def shown(page):
    """The open cell's document is on the screen."""
    page.wait_for_selector("dialog[open] #document[aria-busy=false]")
    return page.keyboard


def open_cell(page, file, number):
    cell(page, file, number).click()
    return shown(page)


def cell(page, file, number):
    return page.locator("#table tbody tr", has_text=file).locator("td").nth(number).get_by_role("button")


def downloaded(page, name, folder):
    with page.expect_download() as coming:
        button(page, name).click()
    coming.value.save_as(path := folder / coming.value.suggested_filename)
    return path


def reload_unwarned(page):
    page.wait_for_function(MAY_LEAVE)
    page.reload()


def tab_to(page, locator):
    for _ in range(60):
        if locator.evaluate("each => each === document.activeElement"):
            return page.keyboard
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {locator}")


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
