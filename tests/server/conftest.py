import re
import threading
from contextlib import ExitStack

import pytest
from browsing import IS_REQUIRED, PATIENCE, visit
from document_files import FERRY, column, filler, write_pdf, write_text
from playwright.sync_api import sync_playwright
from stored_page import CHROMIUM, OFFLINE

from rasor import Index
from rasor._server import listening
from rasor._server.app import create_app
from rasor._server.guard import Rules
from rasor._server.workers import Workers


@pytest.fixture(scope="package")
def workers():
    return Workers(None, int8=False)


@pytest.fixture(scope="package")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_text(folder / "shelves.txt", filler(2))
    write_pdf(folder / "ferry.pdf", column("Blue."), column(FERRY[1]))
    return Index.build(folder, folder)


@pytest.fixture(scope="package")
def start_server(workers):
    """Starts a real server on a free loopback port, and returns its address."""
    with ExitStack() as stack:

        def start(index=None, token=None, max_queue=64, tagger=None, ocr=False):
            listener = stack.enter_context(listening.bind("127.0.0.1", 0))
            listener.listen()
            rules = Rules(token, True, 2**21, max_queue)
            server = listening.server_for(create_app(workers, index, rules, ocr, tagger and tagger.model))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            start.latest = server
            return listening.address_of(listener)

        yield start


@pytest.fixture(scope="package")
def address(start_server, index):
    return start_server(index)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not IS_REQUIRED:
        pytest.skip("needs Chromium")
    assert CHROMIUM, "there is no chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_context().new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: re.match(r"(blob:)?http://127\.0\.0\.1:", sent.url) or faults.append(sent.url))
    visit(page, address)
    yield page
    page.context.close()
    assert not faults
