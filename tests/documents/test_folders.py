import os

import pytest
from document_files import write_text

from rasor import RasorError, RasorWarning
from rasor._data.questions import read_questions
from rasor._document.folders import Skipped, find_files, read_each

QUESTIONS = ["Who, if anyone, pays?", "When?"]


def test_each_file_once_in_order_without_hidden_ones(tmp_path):
    for name in ("b.txt", "a/z.txt", "c.txt", ".git/x.txt", "~$lock.docx", "Desktop.ini", "a/Thumbs.db"):
        write_text(tmp_path / name, "x")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "same.txt").symlink_to(tmp_path / "b.txt")
    found = find_files([tmp_path / "c.txt", tmp_path])
    assert [each for each in found if not isinstance(each, Skipped)] == [
        tmp_path / name for name in ("c.txt", "a/z.txt", "b.txt")
    ]
    assert [each.path.name for each in found if isinstance(each, Skipped) and each.is_twin] == ["loop", "same.txt"]


def test_a_pipe_or_broken_link_in_a_folder_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "link.txt").symlink_to(tmp_path / "gone")
    with pytest.warns(RasorWarning) as warned:
        results = list(read_each(find_files([tmp_path]), read=pytest.fail, none_is_fine=True))
    assert [each.path.name for each in results] == ["link.txt", "pipe.txt"]
    assert len(warned) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", "\ufeffWho, if anyone, pays?\r\n\r\n  When? \r\n"),
        ("q.csv", '"Who, if anyone, pays?"\nWhen?'),
        ("q.csv", "Question\nWho, if anyone, pays?\nWhen?"),
        ("q.csv", 'id, question\n1, "Who, if anyone, pays?"\n,\n2, When?'),
        ("q.csv", "Review list;\r\n\r\nid;QUESTION\r\n1;Who, if anyone, pays?\r\n2;When?\r\n"),
        ("q.tsv", "question\tnote\nWho, if anyone, pays?\tx\nWhen?\n"),
        ("q.txt", "Who,\xa0if\xa0anyone,  pays?\nWhen?"),
    ],
    ids=range(7),
)
def test_questions_as_people_save_them(tmp_path, name, text):
    assert read_questions(write_text(tmp_path / name, text)) == QUESTIONS


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.txt", "\n \n", "no questions"),
        ("q.csv", "1;Who?\n2;When?", "several columns"),
        ("q.csv", "id,question\n1,Who, if anyone, pays?", "more cells"),
        ("q.json", '["Who?"]', "one a line"),
        ("q.csv", "", "no questions"),
    ],
    ids=range(5),
)
def test_unclear_questions_are_refused(tmp_path, name, text, cause):
    with pytest.raises(RasorError, match=cause):
        read_questions(write_text(tmp_path / name, text))
