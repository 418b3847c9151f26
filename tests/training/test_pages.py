"""Generated pages, and the places of their answers once the pages are read."""

import os
import subprocess
import sys
from random import Random

import pytest

from rasor._data.examples import Example, Reference
from rasor._document.passages import whole_parts
from rasor._document.views import view_of
from rasor._reading.locate import find_model
from rasor._training.mix.generated.draft import Draft, marked
from rasor._training.mix.generated.kinds import generate
from rasor._training.mix.generated.pages.blocks import beside
from rasor._training.mix.generated.pages.paper import LANGUAGES, stock
from rasor._training.mix.generated.pages.printing import printed
from rasor._training.mix.restyle import as_one_list
from rasor._training.samples.pool import SamplePool


def read(lines):
    return printed(*Draft(lines).written(Random(0)), Random(0))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_the_same_facts(language):
    def shape(words):
        rare = {kind: labels.count("|") for kind, labels in words["rare"].items()}
        return rare, [list(words[group]) for group in ("words", "facts", "sentences")]

    assert shape(stock(language)) == shape(stock("en"))


def test_every_process_generates_the_same_pages():
    """Otherwise a run can neither resume nor be shared between processes."""
    code = f"from {generate.__module__} import *; print(ascii([each.context for each in generate('pages', 120, '0')]))"
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_an_answer_is_the_marked_one_of_two_equal_values():
    document, marks = read(["Lieferdatum:     03.05.2031", f"Rechnungsdatum:  {marked('date', '03.05.2031')}"])
    [answer] = marks["date"]
    assert answer.text == "03.05.2031"
    assert document.text[: answer.start].strip(": \t").endswith("Rechnungsdatum")


def test_an_address_is_one_answer_unless_other_text_comes_between_its_lines():
    street, town = (marked("buyer_address", line) for line in ("Via Roma 4", "38016 Trento"))
    [whole] = read(["Rossi S.r.l.", street, town])[1]["buyer_address"]
    assert whole.text.split() == ["Via", "Roma", "4", "38016", "Trento"]
    assert read([street, "Scala B", town])[1]["buyer_address"] == []


def test_a_page_keeps_the_structure_that_its_geometry_gave_it():
    document, _ = read(beside(["Numero:", "F-17"], ["Data:", "03/05/2031"]))
    fields = [document.text[block.start : block.end].rstrip(":") for block in document.blocks]
    assert fields == ["Numero", "F-17", "Data", "03/05/2031"]


def test_the_view_of_a_label_teaches_its_value_or_that_the_value_is_elsewhere():
    folder, examples = find_model("fast"), generate("untidy", 120, "test")
    asked = {example.id: example for example in examples}
    by_label = [
        sample
        for sample in SamplePool(examples, folder.config, folder.splitter()).samples
        if sample.context != view_of(*whole_parts(sample.example.document)).text
    ]
    assert len(by_label) > 10
    for sample in by_label:
        expected = [answer.text for answer in asked[sample.example.id].spans]
        if sample.span:
            first, end = sample.span
            assert (
                expected[0].strip(". ") in sample.context[sample.passage.starts[first] : sample.passage.ends[end - 1]]
            )
        else:
            assert not any(f": {text}." in sample.context for text in expected)


def test_neighbouring_answers_become_one_list_and_distant_ones_do_not():
    text = "Ida Voss, Omar Lund and Oda Brill made the pots, which were all fired much later on by Ann Roe."

    def first_answer(*names):
        answers = tuple(Reference(name, text.index(name)) for name in names)
        return as_one_list(Example("1", "Who?", text, answers, 0)).spans[0].text

    assert first_answer("Oda Brill", "Ida Voss", "Omar Lund") == "Ida Voss, Omar Lund and Oda Brill"
    assert first_answer("Ida Voss", "Ann Roe") == "Ida Voss"
    assert first_answer("Voss", "Ida Voss") == "Voss"
