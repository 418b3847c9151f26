"""The routes for fields and lists."""

import base64
import io
import json
from pathlib import Path

import httpx
import pytest
from document_files import write_text
from openpyxl import load_workbook
from scripted_judge import ScriptedJudge

from rasor import Reader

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


def test_records_become_the_table_that_the_command_writes(address, rasor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toml = "\n".join(
        f"{name}.{key} = {json.dumps(value)}" for name, keys in FIELDS.items() for key, value in keys.items()
    )
    write_text(tmp_path / "fields.toml", toml)
    rasor("extract", "fields.toml", write_text(Path("a.txt"), LEASE), "--out", "table.csv")
    fields = httpx.post(f"{address}/fields", content=b"\xef\xbb\xbf" + toml.encode()).json()["fields"]
    query = {"name": "a.txt", "fields": json.dumps(fields)}
    records = httpx.post(f"{address}/extract/file", params=query, content=LEASE).json()["records"]
    table = httpx.post(f"{address}/table", json={"fields": fields, "records": records})
    assert table.content == Path("table.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "answer", "status", "shown"),
    [
        ("rent", {}, 200, "a,1200.50,"),
        ("ends", {}, 200, "ends: not one date"),
        ("rent", {"value": "1e999999999"}, 422, "no value"),
        ("ends", {"value": "soon"}, 422, "no value"),
        ("other", {}, 422, "not among the fields"),
    ],
)
def test_a_corrected_cell_gets_its_value_from_its_words(address, name, answer, status, shown):
    answer = {"text": "$1,200.50 a month", "start": 0, "end": 17, "score": 1, "sentence": ""} | answer
    reply = httpx.post(f"{address}/table", json={"fields": FIELDS, "records": [{"id": "a", "fields": {name: answer}}]})
    assert (reply.status_code, shown in reply.text) == (status, True)


def slip(number):
    return f"Harbour slip\nFee: ${number + 100}.00\nDues: ${number + 700}.50"


FEE = {"fee": {"question": "What is the fee?", "type": "money"}}
EXAMPLES = [{"document": {"text": slip(n), "id": n}, "fields": {"fee": f"{n + 700}.50"}} for n in range(5)]


def test_examples_teach_one_request_and_stay_checked_in_its_table(address):
    file = {"name": "new.txt", "content": base64.b64encode(slip(9).encode()).decode()}
    body = {"fields": FEE, "documents": [EXAMPLES[0]["document"], file], "examples": EXAMPLES, "max_error": 0.01}
    reply = httpx.post(f"{address}/extract", json=body, timeout=120).json()
    old, new = reply["records"]
    assert (old["checked"], old["check"], new["fields"]["fee"]["value"]) == (["fee"], {}, "709.50")
    assert (reply["report"]["accuracy"]["fee"]["right"], reply["report"]["accuracy"]["fee"]["threshold"]) == (5, None)
    table = httpx.post(f"{address}/table", json={"fields": FEE, "records": reply["records"]}).text
    assert ("0,700.50,,yes," in table, "new.txt,709.50,fee: the checked documents" in table) == (True, True)


def test_lessons_grow_serve_many_requests_and_hold_only_for_their_fields(address):
    def post(route, **body):
        return httpx.post(f"{address}/{route}", json=body, timeout=120).json()

    first = post("learn", fields=FEE, examples=EXAMPLES[:3])["lessons"]
    learned = post("learn", fields=FEE, examples=[*EXAMPLES[3:], EXAMPLES[0] | {"fields": {}}], lessons=first)
    assert learned["report"]["accuracy"]["fee"]["checked"] == 4
    query = {"name": "new.txt", "fields": json.dumps(FEE), "lessons": learned["lessons"]}
    [record] = httpx.post(f"{address}/extract/file", params=query, content=slip(9), timeout=120).json()["records"]
    assert record["fields"]["fee"]["value"] == "709.50"
    post("extract", fields=FEE, documents=[{"text": "It may be $3 or $4.", "id": "odd"}], lessons=learned["lessons"])
    assert "odd" in post("learn/report", lessons=learned["lessons"])["report"]["check_next"]
    assert "other fields" in post("extract", fields=FIELDS, documents=[LEASE], lessons=first)["error"]
    assert "/learn again" in post("extract", fields=FEE, documents=[LEASE], lessons="gone")["error"]


def test_rows_are_given_learned_from_and_put_in_a_table(address):
    fields = {"items": {"rows": {"name": "What is the item?", "cost": {"question": "How much?", "type": "money"}}}}
    example = {"document": "Jam 1.50\nBun 2.00\nTotal 3.50", "fields": {"items": [{"name": "Jam", "cost": 1.5}]}}
    body = {"fields": fields, "documents": ["Tea 2.50\nPie 4.00\nTotal 6.50"], "examples": [example]}
    records = httpx.post(f"{address}/extract", json=body, timeout=120).json()["records"]
    assert [row["cost"]["value"] for row in records[0]["fields"]["items"]] == ["2.50", "4.00"]
    body = {"fields": httpx.post(f"{address}/fields", content='items.rows.name = "What?"').json()["fields"]}
    table = httpx.post(f"{address}/table", json=body | {"records": records, "format": "xlsx"})
    assert [row[2] for row in load_workbook(io.BytesIO(table.content))["items"].values] == ["name", "Tea", "Pie"]
    assert "ask for xlsx" in httpx.post(f"{address}/table", json=body | {"records": records}).text


def test_a_no_stays_a_no_on_its_way_to_a_table(address, monkeypatch):
    monkeypatch.setattr(Reader, "_judge", ScriptedJudge())
    fields, text = {"pets": {"question": "Are pets allowed?", "type": "yes_no"}}, "Pets are not allowed."
    examples = [{"document": "Be quiet.", "fields": {"pets": False}}]
    body = {"fields": fields, "documents": [text, "Be quiet."], "examples": examples}
    records = httpx.post(f"{address}/extract", json=body).json()["records"]
    assert [(each["fields"]["pets"]["value"], each["fields"]["pets"]["text"]) for each in records] == [
        (False, text),
        (False, ""),
    ]
    typed = {"fields": {"pets": {"text": "Yes", "start": 0, "end": 0, "score": 1, "sentence": ""}}}
    table = httpx.post(f"{address}/table", json={"fields": fields, "records": [*records, typed], "format": "csv"})
    assert [line.split(",")[1] for line in table.text.splitlines()] == ["pets", "no", "no", "yes"]
