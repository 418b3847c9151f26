import gzip
import json
import re

import pytest

from rasor import RasorError, RasorWarning
from rasor.crf._corpora.examples import choose_columns, inputs_of, labels_of
from rasor.crf._corpora.reading import read_corpus
from rasor.crf._text import TextRules

COLUMNS = "Bo NNP B-PER\nLi NNP I-PER\nran VBD O\n\n# # O\n1 CD B-NUM\n"
WORDS, LABELS = [["Bo", "Li", "ran"], ["#", "1"]], [["B-PER", "I-PER", "O"], ["O", "B-NUM"]]
CONLLU = (
    "# text = Don't go\n1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n1\tDo\tdo\tAUX\tVB\t_\t3\taux\t_\t_\n"
    "2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\t_\n2.1\tyou\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "3\tgo on\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", label=None):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        corpus = read_corpus(path, trains=True)
        columns = choose_columns(corpus, None, label)
        return [[row[0] for row in x] for x in inputs_of(corpus, columns)], labels_of(corpus, columns, True)

    return read


@pytest.mark.parametrize(
    "content",
    [
        COLUMNS,
        "\ufeff" + COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace("\n", "\r"),
        COLUMNS.replace(" ", "\t").replace("\n", "\t\n"),
        COLUMNS.replace(" ", "  ").rstrip(),
        "\n\n-DOCSTART- -X- -X- O\n\n" + COLUMNS.replace("\n\n", "\n \n\n"),
        "# id = 1\n# a comment of some words\n" + COLUMNS,
        re.sub(r"\S+", r'"\g<0>"', COLUMNS).replace(" ", "\t"),
        COLUMNS.replace("B-", "b-").replace(" O", " o"),
    ],
)
def test_columns_as_people_save_them(read, content):
    assert read(content) == (WORDS, LABELS)


def test_a_header_gzip_and_spaces_inside_tokens(read):
    with pytest.warns(RasorWarning, match="line 1: read as a header"):
        assert read("word pos label\n" + COLUMNS) == (WORDS, LABELS)
    assert read(gzip.compress(COLUMNS.encode()), "data.txt.gz") == (WORDS, LABELS)
    assert read("New York\tB-LOC\nis\tO\n")[0] == [["New York", "is"]]
    assert read("10\u00a0000 CD\na\u2028b X\n")[0] == [["10\u00a0000", "a\u2028b"]]


def test_iob1_and_stray_labels_are_rewritten_with_a_warning(read):
    with pytest.warns(RasorWarning, match="IOB1"):
        assert read("a I-X\nb I-X\nc B-X\nd O\ne I-Y\n")[1] == [["B-X", "I-X", "B-X", "O", "B-Y"]]
    with pytest.warns(RasorWarning, match="line 3: 'I-X' cannot follow 'O'"):
        assert read("a B-X\nb O\nc I-X\n")[1] == [["B-X", "O", "B-X"]]
    with pytest.warns(RasorWarning, match="line 2: the end cannot follow 'B-X'"):
        assert read("a U-X\nb B-X\n")[1] == [["U-X", "U-X"]]


def test_labels_that_are_not_in_the_last_column_are_pointed_out(read):
    with pytest.warns(RasorWarning, match="column 1 looks like the labels"):
        read("Bo B-PER NNP\nran O VBD\n")


def test_conllu(read):
    assert read(CONLLU) == ([["Do", "n't", "go on"]], [["AUX", "PART", "VERB"]])
    assert read(CONLLU, label="XPOS")[1] == [["VB", "RB", "VB"]]


def test_a_folder(read, tmp_path):
    (tmp_path / "seq.in").write_text("Bo Li ran\n\n# 1\n")
    with pytest.raises(RasorError, match=r"add seq\.out"):
        read(None, "")
    (tmp_path / "seq.out").write_text("B-PER I-PER O \n\nO B-NUM")
    assert read(None, "") == (WORDS, LABELS)
    (tmp_path / "seq.out").write_text("B-PER I-PER O\n")
    with pytest.raises(RasorError, match=r"seq\.out, line 3: 0 labels for the 2 words"):
        read(None, "")


@pytest.mark.parametrize(
    "spans",
    [
        {"label": [[2, 8, "PER"]]},
        {"labels": [[1, 9, "PER"]]},
        {"entities": [{"id": 1, "start_offset": 2, "end_offset": 8, "label": "PER"}], "relations": []},
    ],
)
def test_doccano(read, spans):
    line = json.dumps({"id": 1, "text": "😀 Bo\n Li ran.", **spans})
    assert read(line) == ([["😀", "Bo", "Li", "ran", "."]], [["O", "B-PER", "I-PER", "O", "O"]])


def test_spans_that_labels_cannot_express_are_reported(read):
    with pytest.warns(RasorWarning, match="line 1: a span that overlaps"):
        assert read('{"text": "Bo Li", "label": [[3, 5, "B"], [0, 5, "A"]]}')[1] == [["B-A", "I-A"]]
    with pytest.warns(RasorWarning, match="line 1: a span begins or ends inside a word"):
        assert read('{"text": "Bob ran", "label": [[0, 2, "A"]]}') == ([["Bo", "b", "ran"]], [["B-A", "O", "O"]])
    with pytest.warns(RasorWarning, match="line 2: a text that was not labelled"):
        assert read('{"text": "a", "label": []}\n{"text": "a"}')[1] == [["O"]]
    assert read(COLUMNS.replace(" ", ",")) == read(COLUMNS.encode("utf-32")) == read(COLUMNS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (COLUMNS.replace("ran VBD", "ran"), r"data\.txt, line 3: 'ran O' has 2 columns where the other lines have 3"),
        ("My corpus\n" + COLUMNS, "line 1: 'My corpus'"),
        (COLUMNS.replace("VBD O", "VBD 0"), r"data\.txt, line 3: the label '0'"),
        (COLUMNS.replace("B-NUM", "B_NUM"), "line 6: the label 'B_NUM'"),
        (COLUMNS.replace(" ", "|"), "line 1: there is no label"),
        (bytes(range(256)) * 4, "binary"),
        ("\n", "no tokens"),
        (CONLLU.replace("\troot", ""), "line 6: .* is not CoNLL-U"),
        (CONLLU + CONLLU, "line 9: word 1 stands where word 4"),
        ('{"text": "a", "label": []}\n{"text": "a", "label": [[0, 2, "X"]]}', r"line 2: \[0, 2, 'X'\]"),
        ('{"text": "a", "label": []}\n{"text": ', "line 2: .*write each line as"),
        ('{"text": "a", "label": ["positive"]}', "line 1: .*write each line as"),
    ],
)
def test_a_bad_line_is_reported_with_its_number(read, content, message):
    with pytest.raises(RasorError, match=message):
        read(content)


def test_tokens_of_raw_text():
    text = " I'd pay $1,200.50, cafe\u0301 東京 👩‍👩‍👧!"
    expected = ["I'd", "pay", "$", "1,200.50", ",", "cafe\u0301", "東", "京", "👩‍👩‍👧", "!"]
    assert [text[start:end] for start, end in TextRules().tokens(text)] == expected


@pytest.mark.parametrize("token", ["", " "])
def test_a_blank_token_is_left_out_with_a_warning_unless_it_is_in_an_entity(read, token):
    with pytest.warns(RasorWarning, match="line 2: left out a blank token"):
        assert read(f"Bo\tB-PER\n{token}\tO\nran\tO\nfar\tO\n") == ([["Bo", "ran", "far"]], [["B-PER", "O", "O"]])
    with pytest.raises(RasorError, match="line 2"):
        read(f"Bo\tB-PER\n{token}\tI-PER\nran\tO\nfar\tO\n")
