"""Checkpoints by name, from a stand-in for the Hugging Face Hub on this machine."""

import hashlib
import json
import pickle
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import tiny
from huggingface_hub import constants

from rasor import RasorError, Reader, pipeline
from rasor._models.pretrained import load_encoder

ASKED = "Where is the depot?", "The depot is in Bergen."
ROUTES = [
    r"/api/models/(?P<repository>.+?)/(?P<kind>revision|tree)/(?P<revision>[^/]+)",
    r"/(?P<repository>.+?)/(?P<kind>resolve)/(?P<revision>[^/]+)/(?P<file>.+)",
]


def sha1(content):
    return hashlib.sha1(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers))
        asked = next(filter(None, (re.fullmatch(route, urlsplit(self.path).path) for route in ROUTES)), None)
        if not asked or not (revisions := self.server.repositories.get(asked["repository"])):
            return self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        revision = unquote(asked["revision"])
        if not (found := [name for name in revisions if revision in (name, sha1(name.encode()))]):
            return self.reply(404, b"", {"X-Error-Code": "RevisionNotFound"})
        files, commit = revisions[found[0]], sha1(found[0].encode())
        if asked["kind"] == "resolve":
            if (content := files.get(asked["file"])) is None:
                return self.reply(404, b"", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
            return self.reply(200, content, {"X-Repo-Commit": commit, "ETag": sha1(content)})
        tree = [{"type": "file", "path": name, "size": len(each), "oid": sha1(each)} for name, each in files.items()]
        info = {"id": asked["repository"], "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        return self.reply(200, json.dumps(tree if asked["kind"] == "tree" else info).encode(), {})

    do_HEAD = do_POST = do_GET

    def reply(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    tiny.write_checkpoint(path := tmp_path_factory.mktemp("checkpoint"), "bert")
    return {file.name: file.read_bytes() for file in path.iterdir()} | {"pytorch_model.bin": b"a pickle"}


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    pickled = {name: content for name, content in files.items() if name != "model.safetensors"}
    server.repositories = {"owner/old": {"main": pickled, "refs/pr/1": files}, "ownerless": {"main": files}}
    server.requests, strays, look_up = [], [], socket.getaddrinfo

    def only_this_server(host, port, *others, **options):
        if (host, port) != server.server_address:
            strays.append(host)
            raise OSError("a test may reach only its own server")
        return look_up(host, port, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_server)
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "saved")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("RASOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    assert not strays


def test_a_repository_with_only_bin_weights_is_refused_and_left_alone(hub, rasor):
    assert rasor("ask", ASKED[0], "--text", ASKED[1], "--model", "owner/old").refused("has no safetensors weights")
    with pytest.raises(RasorError, match="has no safetensors weights"):
        load_encoder("owner/old")
    assert {method for method, _, _ in hub.requests} == {"GET", "HEAD"}
    assert not [path for _, path, _ in hub.requests if re.search(r"\.bin|discussions|commits", path)]


def test_a_pull_requests_revision_is_converted_once_and_then_needs_no_network(hub):
    ask = pipeline(model="owner/old", tokenizer="owner/old", revision="refs/pr/1")
    assert not [headers for _, _, headers in hub.requests if re.search("torch|agent/|session", headers["User-Agent"])]
    hub.requests.clear()
    assert pickle.loads(pickle.dumps(ask))(*ASKED) == pipeline(model="owner/old@refs/pr/1")(*ASKED) == ask(*ASKED)
    assert not hub.requests


@pytest.mark.parametrize(("token", "sent"), [(None, "Bearer saved"), (False, None), ("mine", "Bearer mine")])
def test_a_name_with_no_owner_and_the_token_that_is_sent(hub, token, sent):
    result = pipeline(model="ownerless", token=token)(*ASKED)
    assert ASKED[1][result["start"] : result["end"]] == result["answer"] != ""
    assert {headers["Authorization"] for _, _, headers in hub.requests} == {sent}


def test_an_earlier_download_in_a_cache_of_ones_own_serves_with_no_network(hub, tmp_path, monkeypatch):
    expected = pipeline(model="ownerless", model_kwargs={"cache_dir": "mine"})(*ASKED)
    hub.requests.clear()
    monkeypatch.setenv("RASOR_CACHE", str(tmp_path / "another"))
    assert pipeline(model="ownerless", model_kwargs={"cache_dir": "mine", "local_files_only": True})(*ASKED) == expected
    assert not hub.requests
    assert not (tmp_path / "hub").exists()


@pytest.mark.parametrize(("name", "cause"), [("owner/absent", "no such model"), ("owner/old@v9", "no revision v9")])
def test_a_wrong_name_is_told_from_a_wrong_revision(hub, name, cause):
    with pytest.raises(RasorError, match=cause):
        Reader.load(name)
