import json

import pytest
import tiny
from scipy import stats
from selectolax.lexbor import LexborHTMLParser

from rasor import Reader

CONTEXT = "Tomas met Ann. Later, Tom left for Oslo harbour."


def write_data(path, references, context=CONTEXT, question="Who left?"):
    rows = [
        {"id": name, "question": question, "answers": [{"text": text} for text in texts]}
        for name, texts in references.items()
    ]
    return tiny.write_json(path, {"data": [{"paragraphs": [{"context": context, "qas": rows}]}]})


def texts(node, selector):
    return [found.text() for found in node.css(selector)]


def rows(page, table):
    return [texts(row, "td") for row in page.css("table")[table].css("tbody tr")]


@pytest.fixture
def report(rasor, tmp_path):
    def call(data, *arguments):
        flags = []
        for number, argument in enumerate(arguments):
            is_file = isinstance(argument, dict)
            flags += (
                ["--predictions", tiny.write_json(tmp_path / f"{number}.json", argument)] if is_file else [argument]
            )
        outcome = rasor("evaluate", data, *flags, "--report", tmp_path / "report.html")
        assert outcome.status == 0, outcome.err
        return LexborHTMLParser((tmp_path / "report.html").read_text(encoding="utf-8")), outcome

    return call


def test_a_report_changes_nothing_that_is_printed(report, rasor, tiny_data, tiny_model):
    page, outcome = report(tiny_data, "--model", tiny_model, "--json")
    assert outcome.out == rasor("evaluate", tiny_data, "--model", tiny_model, "--json").out
    assert texts(page, "h2") == ["By predicted length", "By question word", "Calibration", "Worst errors"]
    assert len(page.css("svg")) == 5
    assert rows(page, 0)[0][3].startswith(f"{json.loads(outcome.out)['f1']:.1f} (")


def test_two_files_are_compared_question_by_question(report, tmp_path):
    data = write_data(tmp_path / "data.json", {str(number): ["Tom"] for number in range(40)})
    first = {str(number): "Tom" if number < 30 else "Ann" for number in range(40)}
    second = {str(number): "Tom" if 10 <= number < 33 else "Ann" for number in range(40)}
    page, outcome = report(data, first, second, "--json")
    found = json.loads(outcome.out)
    assert (found["exact_match"], found["second"]["exact_match"]) == pytest.approx((75, 57.5))
    gap = found["difference"]["exact_match"]
    assert gap["low"] < gap["mean"] == 17.5 < gap["high"]
    assert gap["p_value"] == pytest.approx(stats.binomtest(10, 13).pvalue, abs=0.01)
    assert rows(page, 1)[0][2:] == [f"p = {gap['p_value']:.3f}", "10", "3", "27"]
    assert "EM, first minus second: -17.500 (" in report(data, second, first)[1].out


def test_a_model_comes_before_a_file_and_ties_with_its_own_predictions(report, rasor, tiny_data, tiny_model, tmp_path):
    rasor("predict", tiny_data, "--model", tiny_model, "--out", tmp_path / "own.json")
    page, outcome = report(tiny_data, "--predictions", tmp_path / "own.json", "--model", tiny_model, "--json")
    found = json.loads(outcome.out)
    assert found["name"] == str(tiny_model)
    assert found["difference"]["f1"] == {"mean": 0, "low": 0, "high": 0, "p_value": 1}
    assert "own.json has no scored answers" in page.text()


def test_calibration_and_errors_use_the_span_that_the_model_scored(report, tmp_path):
    context = "Tom met Ann. Later, Tom left."
    [answer] = Reader.load().answer("Who left?", context)
    page, _ = report(write_data(tmp_path / "data.json", {"a": ["Ann"]}, context))
    assert f"expected calibration error {answer.score:.3f} over 1 " in page.text()
    before = page.css_first("article p").html.partition('<mark class="predicted')[0]
    assert LexborHTMLParser(before).text() == context[: answer.start]


def test_the_worst_errors_come_first_and_are_marked_as_whole_words(report, tmp_path):
    data = write_data(tmp_path / "data.json", {"right": ["Tom"], "partly": ["Oslo"], "wrong": ["Ann"], "none": ["Ann"]})
    page, _ = report(data, {"right": "Tom", "partly": "Oslo harbour", "wrong": "Tom"})
    wrong, partly = page.css("article")
    assert 'Tomas met <mark class="expected">Ann</mark>. Later, <mark class="predicted">Tom</mark> left' in wrong.html
    assert (texts(partly, ".predicted.expected"), texts(partly, ".predicted")) == (["Oslo"], ["Oslo", " harbour"])
    assert "1 questions have no prediction" in page.text()


def test_a_long_passage_is_cut_to_the_parts_around_both_answers(report, tmp_path):
    filler = "Nothing here. " * 5000
    data = write_data(tmp_path / "data.json", {"a": ["Tom"]}, f"{filler}Ann stayed. {filler}Tom left. {filler}")
    passage = report(data, {"a": "Ann"})[0].css_first("article p")
    assert texts(passage, "mark") == ["Ann", "Tom"]
    assert len(passage.text()) < 1500


def test_unanswerable_questions_and_the_human_score_get_rows(report, tmp_path):
    data = write_data(tmp_path / "data.json", {"a": ["Tom", "Tom left"], "b": []})
    found = rows(report(data, {"a": "Ann", "b": ""})[0], 0)
    assert [(row[0].split(", ")[-1], row[1], row[3].split()[0]) for row in found[1:]] == [
        ("answerable", "1", "0.0"),
        ("unanswerable", "1", "100.0"),
        ("human", "1", "66.7"),
    ]


def test_users_text_stays_text_and_nothing_is_fetched(report, tmp_path):
    odd = '</title></p><img src="a.png"><script>1</script> &amp; "'
    data = write_data(tmp_path / "<img> &lt;.json", {odd: [odd]}, f"Tom {odd}", question=odd)
    page, _ = report(data, {odd: f"Tom {odd}"})
    assert not page.css("script, img, link, [src], [href]")
    assert "url(" not in page.css_first("style").text()
    assert (texts(page, "h4"), texts(page, "article p")) == ([odd], [f"Tom {odd}"])
    assert texts(page, "h1") == ["Evaluation on <img> &lt;.json"]


def test_mistakes_give_one_line_and_cost_no_file(rasor, tiny_data, tmp_path):
    data = write_data(tmp_path / "data.json", {"a": ["Tom"]})
    before = data.read_bytes()
    assert rasor("evaluate", tiny_data, "--report", data).refused("--force")
    assert rasor("evaluate", data, "--report", tmp_path / "no" / "r.html").refused("cannot write")
    assert rasor("evaluate", data, "--report", tmp_path).refused("folder")
    assert rasor("evaluate", data, *["--model", "fast"] * 3).refused("one or two")
    assert rasor("evaluate", data, "--model", "nothing", "--report", tmp_path / "r.html").refused("no model nothing")
    assert (list(tmp_path.iterdir()), data.read_bytes()) == ([data], before)
