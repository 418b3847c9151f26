import dataclasses
import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import huggingface_hub.constants
import pytest
from doc_examples import PROJECT
from document_files import FERRY, MANUAL, NO_ANSWER, PICTURE, column, write_pdf, write_text
from fastapi.testclient import TestClient
from tagged import PAIRS

from rasor import Document, Index, Reader, Tagger, pipeline
from rasor._server import documents, guard, listening, service

ASK = {"question": FERRY[0], "context": FERRY[1]}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def inference_client(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    return lambda address, token="none": huggingface_hub.InferenceClient(model=address, token=token)


def as_json(answers):
    return json.loads(json.dumps([dataclasses.asdict(answer) for answer in answers]))


def refused(response, status, cause):
    return response.status_code == status and cause in response.json()["error"]


def status_after_headers_alone(address, length):
    with closing(HTTPConnection(address.removeprefix("http://"), timeout=60)) as connection:
        connection.request("POST", "/ask", headers={"Content-Length": str(length)})
        return connection.getresponse().status


@pytest.mark.parametrize("route", ["/ask", "/ask/file", "/ask/index", "/"])
def test_min_score_withholds_on_every_route(client, route):
    def scores(least):
        asked = {"question": FERRY[0], "min_score": least}
        if route == "/":
            result = client.post("/", json={"inputs": ASK, "parameters": {"min_score": least}}).json()
            return [result["score"]] if result["answer"] else []
        if route == "/ask/file":
            response = client.post(route, params=asked | {"name": "a.txt"}, content=FERRY[1])
        else:
            response = client.post(route, json=asked | ASK if route == "/ask" else asked)
        return [answer["score"] for answer in response.json()["answers"]]

    [score] = scores(0)
    assert (scores(score), scores(score + 1e-6)) == ([score], [])


def test_a_min_score_that_cannot_apply_is_refused(client):
    assert refused(client.post("/ask", json=ASK | {"min_score": 50}), 422, "min_score")
    assert refused(client.post("/ask", json=ASK | {"min_score": 0.5, "allow_no_answer": False}), 422, "leave one out")


def test_every_reply_on_another_language_has_a_warning(client):
    polish = ASK | {"context": "Prom wypływa z Oslo każdego ranka o siódmej i wraca dopiero wieczorem."}
    for _ in range(2):
        [warning] = client.post("/ask", json=polish).json()["warnings"]
        assert "did not learn" in warning


def test_concurrent_answers_are_the_librarys(client):
    reader = Reader.load()
    pairs = [(question, f"🚀 {'Blue. ' * number}{text}") for number in range(8) for question, text in (FERRY, MANUAL)]
    with ThreadPoolExecutor(16) as pool:
        bodies = [{"question": question, "context": text, "top_k": 2} for question, text in pairs]
        replies = list(pool.map(lambda body: client.post("/ask", json=body).json(), bodies))
    for pair, reply in zip(pairs, replies, strict=True):
        assert reply["answers"] == as_json(reader.answer(*pair, top_k=2))


def test_no_answer_and_a_shortened_question(client):
    assert client.post("/ask", json=ASK | {"question": NO_ANSWER}).json()["answers"] == []
    assert client.post("/ask", json=ASK | {"question": NO_ANSWER, "allow_no_answer": False}).json()["answers"]
    with pytest.warns(UserWarning, match="shortened"):
        assert "shortened" in client.post("/ask", json=ASK | {"question": "where " * 600}).json()["warnings"][0]


def test_the_index_and_a_file(client, index, start_server, tmp_path):
    reply = client.post("/ask/index", json={"question": FERRY[0]}).json()
    assert reply["answers"] == as_json(index.ask(FERRY[0]))
    [excerpt] = reply["excerpts"]
    assert (excerpt["document"], excerpt["start"], excerpt["text"].rstrip()) == (0, 0, f"Blue.\n\n{FERRY[1]}")
    assert refused(client.post(f"{start_server()}/ask/index", json={"question": "Who?"}), 404, "--index")

    content = write_pdf(tmp_path / "a.pdf", PICTURE, column(FERRY[1])).read_bytes()
    reply = client.post("/ask/file", params={"question": FERRY[0], "name": "a.pdf"}, content=content).json()
    assert [(each["text"], each["source"], each["page"]) for each in reply["answers"]] == [("Oslo", "a.pdf", 2)]
    assert "page 1" in reply["warnings"][0]
    assert refused(client.post("/ask/file?question=Who&name=a.docx", content=content), 422, "damaged")


def test_no_request_names_a_path_or_a_model(client, tmp_path):
    (tmp_path / "a.txt").write_text(FERRY[1])
    named = client.post("/ask/file", params={"question": FERRY[0], "name": str(tmp_path / "a.txt")})
    assert refused(named, 422, "is empty")  # the body is read, not the file of that name
    for key in ("model", "path", "index"):
        assert refused(client.post("/ask", json=ASK | {key: str(tmp_path)}), 422, key)
        assert refused(client.post("/", json={"inputs": ASK, "parameters": {key: "paper"}}), 422, key)
    assert client.get("/assets/%2e%2e/app.py").status_code == 404


def test_the_real_inference_client(address, inference_client):
    ask, ours = inference_client(address).question_answering, pipeline()
    assert dict(ask(*FERRY)) == ours(*FERRY) == dict(ask(*FERRY, top_k=1))
    options = {"top_k": 3, "max_answer_len": 4, "max_seq_len": 64, "doc_stride": 16, "max_question_len": 20}
    assert list(map(dict, ask(*MANUAL, **options, align_to_words=False))) == ours(*MANUAL, **options)
    assert [each.answer for each in ask(FERRY[0], "Oslo", top_k=5)] == ["Oslo"]
    assert ask(NO_ANSWER, FERRY[1], handle_impossible_answer=True).answer == ""
    with pytest.raises(huggingface_hub.errors.HfHubHTTPError, match="cannot be empty"):
        ask(FERRY[0], "")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "JSON object"),
        ('{"question": "Who?",}', "trailing comma"),
        ("[]", "JSON object"),
        ('{"question": "Who?"}', "context: Field required"),
        ('{"question": " ", "context": "x"}', "question is empty"),
        ('{"question": "Who?", "context": "x", "top_k": 1000}', "top_k"),
        ('{"question": "\\ud83d?", "context": "x"}', "question"),
    ],
    ids=range(7),
)
def test_a_mistake_is_one_line(client, body, cause):
    assert refused(client.post("/ask", content=body, headers=JSON), 422, cause)


def test_odd_json_is_no_server_error(client):
    assert client.post("/ask", content="[" * 500_000, headers=JSON).status_code in (400, 422)
    halved = json.dumps(ASK | {"context": f"\ud83d {FERRY[1]}"})
    assert client.post("/ask", content=halved, headers=JSON).json()["answers"][0]["start"] == 24


def test_a_large_body_gets_413_before_it_is_read(client, address):
    assert status_after_headers_alone(address, 2**21 + 1) == 413
    assert refused(client.post("/ask", content=iter([bytes(2**20)] * 3)), 413, "2 MiB")
    assert refused(client.post("/", json={"inputs": ASK | {"context": "x" * 1_000_001}}), 413, "characters")


def test_a_full_queue_gets_503_and_health_still_answers(client, start_server, monkeypatch):
    address, started, go_on, ask_text = (
        start_server(max_queue=1),
        threading.Event(),
        threading.Event(),
        service.ask_text,
    )
    monkeypatch.setattr(service, "ask_text", lambda *given: started.set() or (go_on.wait(60) and ask_text(*given)))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, f"{address}/ask", json=ASK)
        started.wait(60)
        second, health = client.post(f"{address}/ask", json=ASK), client.get(f"{address}/health")
        go_on.set()
    assert refused(second, 503, "busy")
    assert health.json() == {"status": "ok", "index": False}
    assert first.result().status_code == 200

    monkeypatch.setattr(guard, "_BODY_SECONDS", 0.2)
    assert status_after_headers_alone(address, 10) == 408
    monkeypatch.undo()
    assert client.post(f"{address}/ask", json=ASK).status_code == 200


def test_other_sites_are_refused(client, address):
    assert refused(client.post("/ask", json=ASK, headers={"Origin": "http://other.invalid"}), 403, "other sites")
    assert refused(client.post("/ask", json=ASK, headers={"Origin": "null"}), 403, "other sites")
    for host in ("other.invalid", "localhost.other.invalid", "127.0.0.1.other.invalid"):
        assert refused(
            client.post("/ask", json=ASK, headers={"Host": host, "Origin": f"http://{host}"}), 403, "localhost"
        )
    for host in ("localhost:8000", "[::1]:8000"):
        assert client.post("/ask", json=ASK, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_token_guards_every_question(client, start_server, index, inference_client):
    address = start_server(index, token="sesame")
    for route in [path for path, methods in client.get("/openapi.json").json()["paths"].items() if "post" in methods]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
            assert refused(client.post(address + route, json=ASK, headers=headers), 401, "token")
    assert inference_client(address, "sesame").question_answering(*FERRY).answer == "Oslo"
    assert client.get(f"{address}/health").status_code == 200
    assert "token" in client.get(f"{address}/openapi.json").json()["components"]["securitySchemes"]


def test_the_documentation_names_every_route_and_describes_every_field(client):
    api, manual = client.get("/openapi.json").json(), (PROJECT / "docs" / "serving.md").read_text()
    for path, methods in api["paths"].items():
        assert all(re.search(rf"`{method.upper()} {path}[`?]", manual) for method in methods), path
    fields = {name: schema["properties"] for name, schema in api["components"]["schemas"].items() if name != "Box"}
    assert [(name, key) for name in fields for key, each in fields[name].items() if not each["description"]] == []


def test_an_answer_from_a_page_has_boxes(client):
    [answer] = client.post("/ask/index", json={"question": FERRY[0]}).json()["answers"]
    [[page, left, top, right, bottom]] = answer["boxes"]
    assert page == answer["page"] == 2 and 0 < left < right and 0 < top < bottom
    assert client.get("/openapi.json").json()["components"]["schemas"]["Box"]["maxItems"] == 5


def test_an_indexed_name_need_not_be_utf8(client, start_server, tmp_path):
    write_text(tmp_path / os.fsdecode(b"f\xe4hre.txt"), FERRY[1])
    address = start_server(Index.build(tmp_path, tmp_path))
    for path, body in {"/ask/index": {"question": FERRY[0]}, "/search": {"query": "ferry"}}.items():
        assert "f?hre.txt" in client.post(address + path, json=body).text


def test_every_example_of_the_reference_runs(client, start_server, index):
    address, replies = start_server(index, tagger=Tagger.train(PAIRS)), {}
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        if route := methods.get("post"):
            query = {each["name"]: each["example"] for each in route.get("parameters", []) if "example" in each}
            [body] = [each["example"] for each in route["requestBody"]["content"].values() if "example" in each]
            sent = {"content": body} if isinstance(body, str) else {"json": body}
            if path == "/learn/report":  # it takes what the route before it gave
                body["lessons"] = replies["/learn"].json()["lessons"]
            replies[path] = client.post(address + path, params=query, **sent)
            assert replies[path].status_code == 200, path


def test_the_command_serves_until_ctrl_c(client, rasor):
    command = [sys.executable, "-m", "rasor", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, port = re.search(r"(http://127\.0\.0\.1:(\d+));", server.stderr.readline()).groups()
            assert client.post(f"{address}/ask", json=ASK).json()["answers"][0]["text"] == "Oslo"
            assert rasor("serve", "--port", port).refused("--port")
            server.send_signal(signal.SIGINT)
            assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_listening_beyond_loopback_without_a_token_warns(rasor, monkeypatch, workers):
    monkeypatch.setattr("rasor._server.workers.Workers", lambda *_: workers)
    monkeypatch.setattr(listening, "serve_until_stopped", lambda *_: None)
    monkeypatch.delenv("RASOR_TOKEN", raising=False)
    assert "warning" not in rasor("serve", "--port", 0).err
    monkeypatch.setattr(listening, "is_loopback", lambda _: False)
    assert "warning: anyone" in rasor("serve", "--port", 0).err
    assert rasor("serve", "--port", 0, "--token", "").refused("token is empty")
    monkeypatch.setenv("RASOR_TOKEN", "sesame")
    assert "warning" not in rasor("serve", "--port", 0).err


@pytest.mark.parametrize("flags", [[], ["--ocr"]])
def test_ocr_is_used_on_sent_files_only_if_asked_for(rasor, monkeypatch, workers, flags):
    def serve_one_file(app, _):
        TestClient(app, "http://localhost").post("/ask/file?name=a.png&question=Who", content=b"picture")

    files = []
    monkeypatch.setattr("rasor._server.workers.Workers", lambda *_: workers)
    monkeypatch.setattr(documents, "extract", lambda file: files.append(file) or Document(FERRY[1]))
    monkeypatch.setattr(listening, "serve_until_stopped", serve_one_file)
    monkeypatch.delenv("RASOR_TOKEN", raising=False)
    assert rasor("serve", "--port", 0, *flags).status == 0
    assert [file.ocr for file in files] == [bool(flags)]


def test_a_documents_id_and_metadata_come_back(client):
    document = {"text": FERRY[1], "id": 7, "metadata": {"tags": ["sea"]}}
    [answer] = client.post("/ask", json=ASK | {"context": document}).json()["answers"]
    assert (answer["text"], answer["id"], answer["metadata"]) == ("Oslo", 7, {"tags": ["sea"]})
    half_an_emoji = json.dumps(ASK | {"context": document | {"metadata": {"note": "\ud83d"}}})
    assert refused(client.post("/ask", content=half_an_emoji, headers=JSON), 422, "not valid Unicode")
