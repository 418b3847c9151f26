import json

import pytest

from rasor import RasorError, RasorWarning, read_document
from rasor._data.labelled import load
from rasor._data.prediction_files import read_predictions
from rasor._text.files import json_fault

FAULTS = [
    ('{"a": "b",\n}', "line 2: trailing comma in object"),
    ('{"a":\n["b",]}', "line 2: trailing comma in array"),
    ('{\n// note\n"a": "b"}', "near `{ // note"),
    ("{'a': 'b'}", "expected '\"', near `{'a'"),
    ("{“a”: “b”}", "expected '\"', near `{“a”"),
    ('{"a": None}', 'invalid character, near `{"a": None}`'),
    ('{"a": "b"\n"c": "d"}', "line 2: expected ',' or '}'"),
    ('{"a" "b"}', "expected ':'"),
    ('{"a": "b\nc"}', "invalid character"),
    (r'{"a": "C:\Users"}', "invalid escape"),
]


@pytest.mark.parametrize("read", [load, read_predictions])
@pytest.mark.parametrize(("text", "cause"), FAULTS)
def test_a_fault_is_named_with_its_line(tmp_path, read, text, cause):
    (tmp_path / "a.json").write_text(text, encoding="utf-8")
    with pytest.raises(RasorError) as caught:
        read(tmp_path / "a.json")
    assert cause in str(caught.value) and "truncated" not in str(caught.value)


def test_a_collection_names_the_fault_of_a_line_that_it_skips(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Blue."}\n{"text": "Red.",}\n')
    with pytest.warns(RasorWarning, match="line 2: trailing comma"):
        read_document(tmp_path / "a.jsonl")


@pytest.mark.parametrize("read", [load, read_predictions])
def test_a_fault_in_json_lines_has_the_files_line(tmp_path, read):
    line = json.dumps({"id": 1, "question": "Who?", "context": "Ada", "answer": "Ada"})
    (tmp_path / "a.jsonl").write_text(f"{line}\n\n{line[:-1]},}}\n")
    with pytest.raises(RasorError, match="line 3: trailing comma"):
        read(tmp_path / "a.jsonl")


def test_nan_is_named_where_it_cannot_be_read(tmp_path):
    (tmp_path / "a.json").write_text('{"a": "\\" NaN",\n"b": NaN}')
    with pytest.raises(RasorError, match=r"line 2: invalid character.*NaN}"):
        read_predictions(tmp_path / "a.json")


def test_every_beginning_of_a_file_is_called_truncated():
    whole = json.dumps({"a": [-1.5e-20, True, False, None, {"b": 'é\n"🚀'}], "c": []}, indent=1)
    assert json_fault(whole, "a.json") is None
    assert [whole[:end] for end in range(1, len(whole)) if "truncated" not in json_fault(whole[:end], "a.json")] == []
