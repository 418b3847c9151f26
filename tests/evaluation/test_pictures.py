import io
import runpy
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from doc_examples import PROJECT
from matplotlib.figure import Figure

from rasor import Reader
from rasor._document.document import Document
from rasor._evaluation.explanation import explain_answer
from rasor._evaluation.explanation_picture import draw_explanation

draw_by_length = runpy.run_path(str(PROJECT / "benchmarks" / "paper_figure.py"))["draw_by_length"]

QUESTION = "Where is the depot?"
WORDS = ["Mara", "wrote", "the", "manual", ".", "The", "depot", "is", "in", "Oslo", "."]
TEXT = "Mara wrote the manual. The depot is in Oslo."
FILLER = "The ferry sank in 1994. " * 150


@pytest.fixture(scope="module")
def recurrent(tiny_model):
    return Reader.load(tiny_model)


@pytest.fixture(scope="module")
def fast():
    return Reader.load("fast")


def drawn(scorer, document):
    """The figure's headings, and each heat map's values and words."""
    figure = Figure(figsize=(1, 1))
    draw_explanation(figure, explain_answer(scorer, QUESTION, document), top_k=3)
    maps = [
        (axes.collections[0].get_array().data, [label.get_text() for label in axes.get_xticklabels()])
        for axes in figure.axes
        if axes.collections and len(axes.get_xticks())
    ]
    return " ".join(text.get_text() for text in figure.texts), maps


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).findall(".//{*}text")]


def test_the_masks_are_the_networks_own(recurrent):
    splitter = recurrent._scorer.splitter
    inputs = splitter.inputs([(splitter.split(QUESTION), splitter.split(TEXT))])
    masks = recurrent._scorer.network.attention(inputs | {"width": np.array(5)})
    _, [(attention, asked), (alignment, words)] = drawn(recurrent._scorer, Document(TEXT))
    assert (asked, words) == (["Where", "is", "the", "depot", "?"], WORDS)
    np.testing.assert_allclose(attention, masks["question_attention"], atol=1e-6)
    np.testing.assert_allclose(alignment.T, masks["alignment"][0], atol=1e-6)


def test_a_long_passage_is_drawn_around_its_best_span(recurrent):
    text = f"{FILLER}{TEXT} {FILLER}"
    headings, [_, *strips] = drawn(recurrent._scorer, Document(text))
    words = [word for _, labels in strips for word in labels]
    assert len(words) == 200
    assert f"of {len(text):,})" in headings
    # Equation 6 sees no context, so a word has the same weights as in the short passage.
    expected = drawn(recurrent._scorer, Document(TEXT))[1][1][0]
    start = words.index("Mara")
    found = np.concatenate([values for values, _ in strips], axis=1)[:, start : start + len(WORDS)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_span_scores_are_the_readers_probabilities_in_any_window_and_record(fast):
    text = f"Nothing here.\n{FILLER}{TEXT} {FILLER}"
    document = Document(text, _record_starts=(0, 14), _record_lines=(1, 2))
    _, strips = drawn(fast._scorer, document)
    table = np.concatenate([values for values, _ in strips], axis=1)
    words = [word for _, labels in strips for word in labels]
    answers = fast.answer(QUESTION, document, top_k=50, overlap=True)
    scores = {answer.text: answer.score for answer in answers}
    assert table[0, words.index("Oslo")] == pytest.approx(scores["Oslo"])
    assert table[1, words.index("Oslo") - 1] == pytest.approx(scores["in Oslo"])


@pytest.mark.parametrize(
    ("kept", "panels"),
    [("alignment", ["aligned"]), ("question_attention", ["independent", "Span scores"]), (None, ["Span scores"])],
)
def test_a_model_may_lack_either_mask_or_be_any_network(recurrent, kept, panels):
    whole = recurrent._scorer.network
    network = SimpleNamespace(batch_size=1, run_all=whole.run_all)
    if kept:
        network.attention = lambda inputs: {kept: whole.attention(inputs)[kept]}
    headings, maps = drawn(replace(recurrent._scorer, network=network), Document(TEXT))
    assert [name for name in ("independent", "aligned", "Span scores") if name in headings] == panels
    assert len(maps) == len(panels)


def test_the_top_spans_are_the_raw_ranking(rasor, fast, tmp_path):
    assert rasor("explain", QUESTION, "--text", TEXT, "--top-k", 4, "--out", tmp_path / "a.svg").status == 0
    answers = fast.answer(QUESTION, TEXT, top_k=4, overlap=True)
    found = svg_texts(tmp_path / "a.svg")
    assert [text for text in found if ".." in text] == [f"{a.text}   ({a.start}..{a.end})" for a in answers]
    assert {f"{answers[0].score:.3f}", "(no answer)"} <= set(found)
    assert not any("$" in text for text in found)


def test_users_text_stays_text_whatever_their_matplotlibrc(rasor, tiny_model, tmp_path):
    question = r"Is $\frac{$ <b>or</b> $x^2$ & 50%?"
    with matplotlib.rc_context({"text.usetex": True}):
        arguments = "--text", "$a_$ \x1b \ud800 \uffff $", "--model", tiny_model, "--out", tmp_path / "a.svg"
        assert rasor("explain", question, *arguments).status == 0
    assert question in svg_texts(tmp_path / "a.svg")


def test_a_path_is_read_as_a_document(rasor, tmp_path):
    (tmp_path / "a.html").write_text("<p>The depot is in <b>Malmö</b>.</p>", encoding="cp850")
    rasor("explain", QUESTION, tmp_path / "a.html", "--encoding", "cp850", "--out", tmp_path / "a.svg")
    assert "Malmö   (16..21)" in svg_texts(tmp_path / "a.svg")


def test_characters_without_a_glyph_give_one_warning(rasor, tmp_path):
    outcome = rasor("explain", "Where \U00013000\U00013001?", "--text", "Oslo", "--out", tmp_path / "a.png")
    assert (outcome.status, outcome.err.count("warning"), outcome.err.count("drawn as boxes")) == (0, 1, 1)


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_a_picture_replaces_an_earlier_one(rasor, tiny_model, tmp_path, monkeypatch, name, start):
    (tmp_path / "a.txt").write_bytes("Oslo".encode("utf-8-sig"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Turin")))
    pictures = []
    for source in ([tmp_path / "a.txt"], []):
        assert rasor("explain", "Where", *source, "--model", tiny_model, "--out", tmp_path / name).status == 0
        pictures.append((tmp_path / name).read_bytes())
    assert pictures[0] != pictures[1]
    assert all(picture.startswith(start) for picture in pictures)


def test_mistakes_give_one_line_and_cost_no_file(rasor, tmp_path, monkeypatch):
    photo, out = tmp_path / "photo.png", ("--out", tmp_path / "a.png")
    photo.write_bytes(b"\x89PNG of somebody")
    assert rasor("explain", QUESTION, "--text", TEXT, "--out", photo).refused("--force")
    assert rasor("explain", QUESTION, "--text", TEXT, "--out", tmp_path / "a.txt").refused(".png, .svg or .pdf")
    assert rasor("explain", " ", "--text", TEXT, *out).refused("question is empty")
    assert rasor("explain", QUESTION, "--text", " ", *out).refused("at least one word")
    assert rasor("explain", QUESTION, photo, "--text", TEXT, *out).refused("give one of them")
    assert rasor("explain", QUESTION, tmp_path / "missing.txt", *out).refused("missing.txt")
    monkeypatch.setattr("rasor._errors.find_spec", lambda _: None)
    assert rasor("explain", QUESTION, "--text", TEXT, *out).refused("[plot]")
    assert (list(tmp_path.iterdir()), photo.read_bytes()) == ([photo], b"\x89PNG of somebody")


def test_the_picture_by_length_joins_each_systems_means(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    first = np.array([[1, 1, 1], [0, 0.5, 1], [0, 0.25, 12], [0, 0, 0]])
    draw_by_length({"spans": first[None], "ends": np.array([[[1, 1, 3]]])}, tmp_path / "a.png")
    exact, f1 = figures[0].axes
    assert [line.get_ydata().tolist() for line in (*exact.lines, *f1.lines)] == [[50, 0], [100], [75, 25], [100]]
    assert [line.get_xdata().round().tolist() for line in f1.lines] == [[0, 8], [2]]
    assert [text.get_text() for text in f1.get_legend().texts] == ["spans", "ends"]


def test_the_picture_by_length_gives_each_run_its_own_bar(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    draw_by_length({"spans": np.array([[[1, 1, 2]] * 3, [[0, 0.5, 2]] * 3])}, tmp_path / "a.png")
    _, f1 = figures[0].axes
    left, right = (bars.get_segments()[0] for bars in f1.collections)
    assert (left[:, 1].tolist(), right[:, 1].tolist()) == ([100, 100], [50, 50])
    assert left[0, 0] < f1.lines[0].get_xdata()[0] < right[0, 0]
    assert f1.lines[0].get_ydata().tolist() == [75]


def test_a_table_is_explained_by_the_documents_own_words(fast, recurrent):
    text = "| Site | Town |\n|--|--|\n| Depot | Oslo |"
    for reader in (fast, recurrent):
        explanation = explain_answer(reader._scorer, QUESTION, Document(text))
        assert [text[start:end] for start, end in explanation.words] == ["Site", "Town", "Depot", "Oslo"]
        assert explanation.spans[0].start == reader.answer(QUESTION, text)[0].start
