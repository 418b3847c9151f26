"""The routes for many documents: searching, filtering, showing one, and following a rebuilt index."""

import base64
import dataclasses
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
from document_files import FERRY, filler, write_text

from rasor import Index, read_document
from rasor._server import documents


def post(address, route, **body):
    return httpx.post(f"{address}/{route}", json=body, timeout=60)


def sent(name, text):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


def test_search_gives_the_librarys_passages(address, index):
    reply = post(address, "search", query="the frery", where={"path": "*.pdf"}).json()
    own = index.search("ferry", where={"path": "*.pdf"})
    assert reply["passages"] == json.loads(json.dumps([dataclasses.asdict(hit) for hit in own]))
    assert (len(reply["passages"]), reply["corrected"]) == (1, "the ferry")
    assert post(address, "search", query="ferry", where={"path": "*.txt"}).json()["passages"] == []
    assert post(address, "ask/index", question=FERRY[0], where={"path": "*.txt"}).json()["answers"] == []
    assert "no operators" in post(address, "search", query="ferry", where={"a": {"b": 1}}).json()["error"]


def test_sent_documents_are_asked_and_searched_together(start_server):
    address = start_server()
    files = [sent("bad.pdf", "cut"), sent("acme/a.txt", "The rent is $5."), sent("birch/a.txt", "The rent is $6.")]
    reply = post(address, "ask", question="What is the rent for Birch?", context=files).json()
    assert [(each["text"], each["document"], each["source"]) for each in reply["answers"]] == [("$6", 2, "birch/a.txt")]
    assert "skipped: bad.pdf" in reply["warnings"][0]
    texts = ["The rent is $1.", {"text": "The rent is $2.", "id": "b", "metadata": {"n": 2}}]
    assert [
        hit["id"] for hit in post(address, "search", query="rent", context=texts, where={"n": 2}).json()["passages"]
    ] == ["b"]
    assert post(address, "search", query="rent").status_code == 404
    assert "context.0.txet" in post(address, "ask", question="Who?", context=[{"text": "a", "txet": 1}]).text


def test_no_answer_brings_the_nearest_passages(address):
    reply = post(address, "ask/index", question="Who built the ferry?").json()
    assert (reply["answers"], [FERRY[1] in hit["text"] for hit in reply["nearest"]]) == ([], [True])
    assert post(address, "ask/index", question=FERRY[0]).json()["nearest"] == []


def test_a_document_is_the_same_from_the_index_and_from_its_file(start_server, tmp_path, monkeypatch):
    path = write_text(tmp_path / "a.md", f"# Prices\n\n{filler(5)}| item | cost | note |\n|-|-|-|\n| tea | | hot |\n")
    address = start_server(Index.build(path, tmp_path / "index"))
    stored = post(address, "read/index", document=0).json()
    own = httpx.post(f"{address}/read/file", params={"name": str(path)}, content=path.read_bytes()).json()
    assert (stored, stored["text"]) == (own, read_document(path).text)
    assert [block["columns"] for block in own["blocks"][-3:]] == [[0, 1], None, [2, 3]]
    assert "no document 1" in post(address, "read/index", document=1).json()["error"]
    monkeypatch.setattr(documents, "_MOST_BLOCKS_SHOWN", 3)
    assert post(address, "read/index", document=0, near=10**6).json()["blocks"] == own["blocks"][-3:]


def test_the_server_follows_its_index_and_drops_no_request(start_server, tmp_path):
    docs, out = tmp_path / "docs", tmp_path / "index"
    write_text(docs / "more.txt", filler(20))
    ferry = write_text(docs / "ferry.txt", FERRY[1])
    address, done = start_server(Index.build(docs, out)), threading.Event()

    def answers():
        return [each["text"] for each in post(address, "ask/index", question=FERRY[0]).json()["answers"]]

    def keep_asking():
        seen = [answers()]
        while not done.is_set():
            seen.append(answers())
        return seen

    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for city in ("Lima", "Perth", "Cork"):
                write_text(ferry, FERRY[1].replace("Oslo", city))
                if city == "Perth":
                    shutil.rmtree(out)
                    assert answers() == ["Lima"]
                Index.build(docs, out)
                assert answers() == [city]
        finally:
            done.set()
    assert all(seen in (["Oslo"], ["Lima"], ["Perth"], ["Cork"]) for each in others for seen in each.result())
    ferry.unlink()
    Index.build(docs, out)
    assert answers() == []
