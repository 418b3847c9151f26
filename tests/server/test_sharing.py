"""Long requests, beside short ones and on their own. Endless work stands for long work, so nothing here is timed."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import repeat

import httpx
import pytest
from document_files import FERRY

from rasor._server import listening, service, turns
from rasor._server.turns import Ticket, Turns

PATIENCE = 60


class Endless:
    """Takes the place of reading a file: the real model reads until it is stopped."""

    def __init__(self):
        self.started, self.ended = threading.Semaphore(0), threading.Semaphore(0)
        self.test_is_over = threading.Event()

    def __call__(self, reader, content, *_):
        self.started.release()
        try:
            if content == b"deaf":  # like a library's one long call
                self.test_is_over.wait()
            for _ in reader.answer_many(repeat(FERRY[:2])):
                assert not self.test_is_over.is_set()
        finally:
            self.ended.release()


@pytest.fixture
def endless(monkeypatch):
    monkeypatch.setattr(service, "ask_file", work := Endless())
    yield work
    work.test_is_over.set()


def send_file(address, content=b"text"):
    connection = HTTPConnection(address.removeprefix("http://"), timeout=PATIENCE)
    connection.request("POST", "/ask/file?name=a.txt&question=Who", content)
    return closing(connection)


def short_answer(address):
    asked = {"question": FERRY[0], "context": FERRY[1]}
    return httpx.post(f"{address}/ask", json=asked, trust_env=False, timeout=PATIENCE).json()["answers"][0]["text"]


def test_a_short_request_passes_long_ones_and_hanging_up_ends_them(address, endless, workers, monkeypatch, caplog):
    monkeypatch.setattr(workers, "_turns", Turns(2))
    monkeypatch.setattr(turns, "_OVERDUE_SECONDS", 4 * PATIENCE)
    with ExitStack() as connections:
        for _ in range(4):
            connections.enter_context(send_file(address))
            assert endless.started.acquire(timeout=PATIENCE)
        assert short_answer(address) == "Oslo"
    assert all(endless.ended.acquire(timeout=PATIENCE) for _ in range(4))
    assert short_answer(address) == "Oslo"
    assert not caplog.records


@pytest.mark.parametrize("served", [0, 3])
def test_one_file_goes_before_the_parts_of_tables_that_came_earlier(monkeypatch, served):
    monkeypatch.setattr(turns, "_OVERDUE_SECONDS", 4 * PATIENCE)
    place, first, table, short = Turns(1), Ticket(), Ticket.of_long_work(), Ticket(served=served)
    for ticket in (first, table, short):
        place._queue(ticket)
    place.leave(first)
    assert (short.called.is_set(), table.called.is_set()) == (True, False)


def test_a_short_request_keeps_its_core_while_tables_have_another(monkeypatch):
    monkeypatch.setattr(turns, "_OVERDUE_SECONDS", 4 * PATIENCE)
    cores, running, waiting, short = Turns(2), Ticket.of_long_work(), Ticket.of_long_work(), Ticket()
    for ticket in (running, short, waiting, *[short] * 8):
        cores._queue(ticket)
    assert (short.called.is_set(), waiting.called.is_set()) == (True, False)


def test_work_that_never_gives_way_holds_up_nobody(address, endless, workers, monkeypatch):
    monkeypatch.setattr(workers, "_turns", Turns(1))
    monkeypatch.setattr(turns, "_OVERDUE_SECONDS", 0.1)
    with send_file(address, b"deaf"):
        assert endless.started.acquire(timeout=PATIENCE)
        assert short_answer(address) == "Oslo"


@pytest.mark.parametrize("content", [b"text", b"deaf"])
def test_a_shutdown_refuses_unfinished_requests_in_json(start_server, endless, monkeypatch, content):
    monkeypatch.setattr(listening, "_SECONDS_TO_FINISH", 0)
    with send_file(start_server(), content) as connection:
        assert endless.started.acquire(timeout=PATIENCE)
        start_server.latest.should_exit = True  # all that uvicorn does on SIGTERM
        reply = connection.getresponse()
        assert reply.status == 503 and "shutting down" in json.load(reply)["error"]
    assert content == b"deaf" or endless.ended.acquire(timeout=PATIENCE)


def test_new_requests_go_first_but_the_oldest_keeps_a_share():
    queue, holder, order = Turns(1), Ticket(), []
    tickets = {"long": Ticket(served=60), "later long": Ticket(served=20)} | {number: Ticket() for number in range(5)}

    def work(name):
        queue.take(tickets[name])
        order.append(name)
        queue.leave(tickets[name])

    with ThreadPoolExecutor(len(tickets)) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(turns, "_OVERDUE_SECONDS", PATIENCE)
        queue.take(holder)
        pool.map(work, tickets)
        while len(queue._waiting) < len(tickets):
            time.sleep(0.01)
        queue.leave(holder)
    assert order == [0, 1, "long", 2, 3, 4, "later long"]
