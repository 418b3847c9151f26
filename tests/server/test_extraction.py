"""The routes for fields and lists."""

import json

import httpx
import pytest

FIELDS = {
    "rent": {"question": "What is the rent?", "type": "money"},
    "ends": {"question": "When does the lease end?", "type": "date"},
    "tenants": {"question": "Who are the tenants?", "many": True},
}
LEASE = "The tenants are Mara Keane and Tom Reed. The rent is $1,850.50. The lease ends on 31 March 2030."


def test_texts_give_records_with_values(address):
    documents = [{"text": LEASE, "id": "a"}, "The office is painted blue."]
    first, second = httpx.post(f"{address}/extract", json={"fields": FIELDS, "documents": documents}).json()["records"]
    rent, ends, tenants = first["fields"].values()
    assert (first["id"], rent["value"], ends["value"], len(tenants)) == ("a", "1850.50", "2030-03-31", 2)
    assert second["fields"] == {"rent": None, "ends": None, "tenants": []}


def test_a_file_gives_a_record(address):
    reply = httpx.post(f"{address}/extract/file", params={"name": "a.txt", "fields": json.dumps(FIELDS)}, content=LEASE)
    [record] = reply.json()["records"]
    assert (record["source"], record["fields"]["rent"]["text"]) == ("a.txt", "$1,850.50")


def test_all_gives_every_item(address):
    body = {"question": "Who are the tenants?", "context": LEASE, "all": True}
    assert [each["text"] for each in httpx.post(f"{address}/ask", json=body).json()["answers"]] == [
        "Mara Keane",
        "Tom Reed",
    ]
    assert httpx.post(f"{address}/ask", json=body | {"top_k": 2}).status_code == 422


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"fields": "fields.toml", "documents": [LEASE]}, 422, "fields"),
        ({"fields": {"a": {"question": "What?", "type": "colour"}}, "documents": [LEASE]}, 422, "no type"),
        ({"fields": {str(number): "What?" for number in range(200)}, "documents": [LEASE] * 900}, 413, "fewer"),
    ],
)
def test_refusals(address, body, status, cause):
    reply = httpx.post(f"{address}/extract", json=body)
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True)


def test_a_string_is_never_taken_for_a_path(address, tmp_path):
    (tmp_path / "a.txt").write_text(LEASE)
    (tmp_path / "f.toml").write_text('rent = "What is the rent?"')
    reply = httpx.post(f"{address}/extract", json={"fields": FIELDS, "documents": [str(tmp_path / "a.txt")]})
    assert "1,850" not in reply.text
    params = {"name": "a.txt", "fields": json.dumps(str(tmp_path / "f.toml"))}
    assert httpx.post(f"{address}/extract/file", params=params, content=LEASE).status_code == 422
