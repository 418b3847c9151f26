import json

import pytest

from rasor._data.labelled import load

LONG = " ".join(["word"] * 35)
SHEET = f"""id,question,context,answer,answer_start
1,Where?,The key is in Bergen.,Bergen,13
1,What?,The key is in Bergen.,key,
2,Why?,The key is in Bergen.,,
3,Who?,The key is in Bergen.,\x1b[31mMara,0
4,,The key is in Bergen.,key,4
5,Which?,{LONG},{LONG},0
"""


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "a.csv").write_text(SHEET)
    return tmp_path / "a.csv"


def test_every_question_is_accounted_for(rasor, sheet):
    assert json.loads(rasor("check", sheet, "--json").out) == {
        "questions": 6,
        "passages": 2,
        "documents": 2,
        "usable": 4,
        "answerable": 3,
        "unanswerable": 1,
        "unlabelled": 0,
        "repaired": 2,
        "repairs": {"moved": 1, "found": 1},
        "renamed_ids": 1,
        "unplaced_answers": 0,
        "unusable": [
            {"id": "3", "place": "line 5", "reason": "not_in_passage", "detail": '"\x1b[31mMara"'},
            {"id": "4", "place": "line 6", "reason": "empty", "detail": ""},
        ],
        "max_answer_words": 30,
        "suggested_answer_words": 40,
        "too_long": [{"id": "5", "place": "line 7", "words": 35}],
    }
    shown = rasor("check", sheet).out
    assert "question 3, line 5" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("name", ["clean.json", "clean.json.gz"])
def test_the_clean_copy_needs_no_repair(rasor, sheet, tmp_path, name):
    for _ in range(2):
        assert "leaving out 2 unusable" in rasor("check", sheet, "--out", tmp_path / name).err
    clean = load(tmp_path / name)
    assert (clean.examples, clean.repairs, clean.unusable) == (load(sheet).usable(), {}, [])
    assert sheet.read_text() == SHEET


def test_no_data_is_overwritten(rasor, sheet, tmp_path, tiny_data):
    rasor("check", sheet, "--out", tmp_path / "clean.json")
    assert rasor("check", tmp_path / "clean.json", "--out", tmp_path / "clean.json").refused("never changed")
    assert rasor("check", sheet, "--out", tiny_data).refused("--force")
    assert rasor("check", sheet, "--out", tmp_path / "b.csv").refused("end --out in .json")
