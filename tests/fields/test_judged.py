"""Fields that are a yes or a no, a category, or a clause: in tables, as examples, and in later runs."""

from pathlib import Path

import pytest
from document_files import write_text
from saved_tables import edit_rows, table_rows
from scripted_judge import ScriptedJudge

from rasor import Document, RasorError, RasorWarning, Reader, extract
from rasor._data.labelled import read_examples

TOML = """
pets = { question = "Are pets allowed?", type = "yes_no" }
kind = { question = "What is let?", categories = { home = "flat", business = "shop" } }
ending = { question = "Quote the termination clause.", type = "clause" }
"""
ENDING = "3. Termination\n\n3.1 Give a month's notice.\n\n3.2 The landlord may evict for:\n(a) debt;\n(b) noise."
PETS = {"pets": {"question": "Are pets allowed?", "type": "yes_no"}}


def lease(what="flat", pets="Pets are allowed."):
    return f"1. Premises. The {what} is let.\n\n2. Rules. {pets} Be quiet.\n\n{ENDING}\n\n4. Law. Ohio's applies."


@pytest.fixture(autouse=True)
def judge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(Path("fields.toml"), TOML)
    for name, text in {"a": lease(), "b": lease("shop", "Pets are not allowed."), "c": "Lunch is at noon."}.items():
        write_text(Path("in", f"{name}.txt"), text)
    monkeypatch.setattr(Reader, "_judge", scripted := ScriptedJudge())
    return scripted


def values(records, name):
    return [record[name] and record[name].value for record in records]


def test_a_record_has_the_value_and_its_evidence():
    yes, no, silent = extract("fields.toml", "in")
    assert (yes["pets"].value, no["pets"].value, no["pets"].text) == (True, False, "Pets are not allowed.")
    assert (no["kind"].value, no["kind"].text, no["ending"].text) == ("business", "The shop is let.", ENDING)
    assert dict(silent) == dict.fromkeys(["pets", "kind", "ending"])
    assert silent.check == {"kind": "the document may have a value"}  # the scripted judge is not sure enough of none
    [strict] = extract(PETS, "in/a.txt", min_score=0.95)
    assert strict["pets"] is None


@pytest.mark.parametrize(
    ("table", "yes", "no"),
    [("t.csv", "yes", "no"), ("t.xlsx", "yes", "no"), ("t.jsonl", True, False), ("t.parquet", True, False)],
)
def test_a_table_is_written_corrected_and_read_back(rasor, judge, table, yes, no):
    command = ["extract", "fields.toml", "in", "--out", table]
    assert rasor(*command).status == 0
    rows = table_rows(table)
    assert [row["pets"] for row in rows[:2]] == [yes, no]
    assert rows[2]["pets"] in ("", None)
    assert (rows[0]["kind"], rows[0]["ending"]) == ("home", " ".join(ENDING.split()))

    corrections = {"a": {"pets": no, "kind": "Business", "ending": "3.2"}, "b": {}}
    edit_rows(
        table, lambda row: {"checked": "x", **own} if (own := corrections.get(row["source"][-5])) is not None else {}
    )
    judge.asked.clear()
    assert rasor(*command, "--examples", table).status == 0
    first, second, _ = table_rows(table)
    assert (first["pets"], first["ending"], first["ending_quote"][:16]) == (no, "3.2", "3.2 The landlord")
    assert (second["pets"], second["pets_quote"], second["pets_score"] in (1, "1.0")) == (
        no,
        "Pets are not allowed.",
        True,
    )
    assert (second["ending_quote"], second["check"] or "") == (second["ending"], "")
    assert judge.asked == []


def test_fine_tuning_takes_no_verdict_for_a_span(rasor):
    write_text(Path("fields.toml"), f'{TOML}law = "Whose law applies?"')
    rasor("extract", "fields.toml", "in/a.txt", "--out", "t.csv")
    edit_rows("t.csv", lambda _: {"checked": "x", "law": "Ohio"})
    assert [each.question for each in read_examples("t.csv")] == ["Whose law applies?"]


@pytest.mark.parametrize(
    ("typed", "value"),
    [("No", False), (False, False), (0, False), ("TRUE", True), ("ja", True), ("n/a", None), ("-", None)],
)
def test_a_checked_verdict_may_be_spelled_in_many_ways(typed, value):
    assert values(extract(PETS, "in/a.txt", examples=[{"source": "in/a.txt", "pets": typed}]), "pets") == [value]


@pytest.mark.parametrize("typed", ["3", "Section 3", "termination", ENDING, ENDING.upper().replace("\n", " ")])
def test_a_checked_clause_may_be_named_in_many_ways(typed):
    [record] = extract("fields.toml", "in/a.txt", examples=[{"source": "in/a.txt", "ending": typed}])
    assert record["ending"].text == ENDING


def test_a_checked_cell_that_can_be_no_answer_is_kept_and_flagged():
    row = {"source": "in/a.txt", "pets": "maybe", "kind": "barn", "ending": "9.9"}
    with pytest.warns(RasorWarning, match="teaches nothing"):
        [record] = extract("fields.toml", "in/a.txt", examples=[row])
    assert [(each.text, each.value) for each in record.values()] == [("maybe", None), ("barn", None), ("9.9", None)]
    assert record.check["pets"] == '"maybe" is neither yes nor no'


def taught(fields, texts, cells, others):
    documents = [Document(text, id=number) for number, text in enumerate(texts)]
    rows = [{"source": document, **own} for document, own in zip(documents, cells, strict=True)]
    records = extract(fields, list(map(Document, others)), examples=rows)
    return list(records), records.report


def test_examples_teach_a_wording_that_the_model_misreads():
    texts = [lease(f"flat {n}", "Pets are forbidden here." if n % 2 else "Pets are welcome.") for n in range(10)]
    others = [lease("hut", "Pets are forbidden here."), lease("hut", "Pets are welcome."), "Lunch is at noon."]
    records, report = taught(PETS, texts, [{"pets": n % 2 == 0} for n in range(10)], others)
    assert values(records, "pets") == [False, True, None]
    assert (report.accuracy["pets"].right, report.accuracy["pets"].right_untaught) == (10, 5)


def test_examples_teach_categories_that_the_model_does_not_know():
    fields = {"team": {"question": "Whose is it?", "categories": ["blue", "green"]}}
    wordings = {"blue": "The boiler leaks water in room {}.", "green": "My payslip {} lacks the overtime."}
    names = ["blue", "green"] * 3
    texts, others = (
        [wordings[name].format(n) for n, name in enumerate(names)],
        ["Payslip lacks overtime.", "Boiler leaks water."],
    )
    assert values(taught(fields, texts, [{"team": name} for name in names], others)[0], "team") == ["green", "blue"]


def test_examples_teach_which_clause_is_meant():
    fields, texts = (
        {"own": {"question": "Which clause matters to Ann?", "type": "clause"}},
        [lease(f"flat {n}") for n in range(4)],
    )
    [record], _ = taught(fields, texts, [{"own": "3"}] * 4, [lease("barn", "No pets.")])
    assert record["own"].text == ENDING


def test_examples_that_gain_nothing_change_nothing():
    others = [lease(pets="Pets are not allowed."), "Lunch is at noon."]
    records, _ = taught(PETS, [lease(f"flat {n}") for n in range(8)], [{"pets": "yes"}] * 8, others)
    assert records == list(extract(PETS, list(map(Document, others))))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"type": "category"}, "needs the key categories"),
        ({"categories": ["only"]}, "length >= 2"),
        ({"categories": ["Bill", "bill"]}, "same name"),
        ({"categories": ["a", "b"], "type": "date"}, "does not go with"),
        ({"type": "yes_no", "many": True}, "gives one value"),
        ({"rows": {"paid": {"question": "Is it paid?", "type": "yes_no"}}}, "make it a field"),
    ],
)
def test_keys_that_do_not_fit_are_refused(keys, message):
    with pytest.raises(RasorError, match=message):
        extract({"own": {"question": "Which?", **keys}}, [])
