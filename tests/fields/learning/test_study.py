import random

import numpy as np
import pytest
from scipy import optimize, special

from rasor import Document
from rasor._fields.learning.fitting import Lesson, loss, minimise
from rasor._fields.learning.learned import Example, learn
from rasor._fields.learning.study import Study
from rasor._values.document import DocumentValues
from rasor._values.types import value_type

TYPES = {"text": None, "amount": value_type("money")}


def study(text):
    document = Document(text)
    return Study(document, DocumentValues.of(document), TYPES, {}, dict.fromkeys(TYPES, "What is it?"))


def quote(taught, text):
    answer = taught.rank("text", study(text)).answer
    return answer and text[answer.start : answer.end]


def letter(value, number=0):
    return f"Harbour office of the port\nBerth: {number}\nSubject: {value}\nSigned by the master of the harbour"


@pytest.fixture(scope="module")
def subjects():
    values = ["Rope", "Two anchors", "AB-12", "Paint and tar", "40", "Nets (old)"]
    return learn([Example(study(letter(value, n)), {"text": value}) for n, value in enumerate(values)])


@pytest.mark.parametrize(
    "value", ["Tern Inc.", "15%", "-5", "$1,200.50", ".5", "Oars (new)", "C++", "@dock", "Go now!"]
)
def test_a_quote_keeps_the_marks_that_belong_to_its_value(subjects, value):
    assert quote(subjects, letter(value)) == value


def test_a_value_in_a_sentence_loses_the_full_stop():
    def sentence(place):
        return f"The parties agree that this lease is governed by the law of {place}. Notice must be in writing."

    taught = learn([Example(study(sentence(each)), {"text": each}) for each in ["Ohio", "New York", "Utah", "Guam"]])
    assert quote(taught, sentence("Maine")) == "Maine"


@pytest.mark.parametrize("stop", [".", ""])
def test_a_quote_ends_as_the_checked_values_with_its_last_word_do(stop):
    def head(name):
        return f"Statement of account from {name} Inc. Harbour Road\nKeep this for your records"

    taught = learn([Example(study(head(name)), {"text": f"{name} Inc{stop}"}) for name in ["Tern", "Gull", "Sea Fox"]])
    assert quote(taught, head("Heron")) == f"Heron Inc{stop}"


def test_a_script_without_spaces_is_learned():
    def notice(name):
        return f"本公司今天收到来自{name}的订单，请于月底前发货并开具发票。"

    names = ["东方贸易", "海天", "新星电子厂", "长江物流"]
    assert (
        quote(learn([Example(study(notice(name)), {"text": name}) for name in names]), notice("北山茶园")) == "北山茶园"
    )


def test_a_garbled_place_teaches_but_does_not_count_as_right():
    label = study(letter("Nortbern Tim8er Company")).label("text", "Northern Timber Company")
    assert (label.right.sum(), label.taught.sum()) == (0, 1)


def test_a_value_in_several_places_is_learned_from_the_place_that_all_examples_share():
    def bill(total, paid):
        return f"Harbour office of the port\nPaid: ${paid}.00\nTotal: ${total}.00\nThank you for your custom"

    bills = [(10, 10), (25, 25), (40, 40), (70, 90), (60, 15)]
    taught = learn([Example(study(bill(*each)), {"amount": each[0]}) for each in bills])
    assert [taught.rank("amount", study(bill(33, paid))).answer.mention.value for paid in (5, 80)] == [33, 33]


def test_any_text_can_be_an_example_or_be_ranked():
    pieces = [
        "word",
        "Zwölf",
        "12",
        "$3.50",
        "€",
        "(",
        ")",
        ":",
        " | ",
        "\n",
        "\n\n",
        "  ",
        " ",
        "." * 50,
        "東京",
        "ß",
        "\t",
    ]
    chance = random.Random(0)
    texts = ["", "?!", "$", "one", "word " * 9 + "." * 60, "word " * 11_000]
    texts += ["".join(chance.choices(pieces, k=chance.randrange(40))) for _ in range(40)]
    studies = [study(text) for text in texts]
    examples = [Example(each, {"text": chance.choice(["word", "12", "?", None]), "amount": 3.5}) for each in studies]
    for taught in [learn(examples[:1]), learn(examples[3:4]), learn(examples, max_error=0.1)]:
        for each in studies:
            for name in TYPES:
                ranking = taught.rank(name, each)
                assert 0 <= ranking.absent + sum(span.probability for span in ranking.spans) <= 1.001
                assert all(0 <= span.start < span.end <= len(each.document.text) for span in ranking.spans)


def test_each_fit_is_scipys_minimum_of_the_loss_as_written_out():
    random = np.random.default_rng(0)
    lessons = [
        Lesson(np.arange(4), random.normal(size=(4, size)), random.normal(size=size), np.isin(np.arange(size), places))
        for size, places in [(3, [1]), (6, [2, 4]), (5, [0]), (4, [3])]
    ]
    counts = np.array([[1, 1, 1, 1], [1, 0, 1, 1]], dtype=bool)

    def written_out(weights, counted):
        total = weights @ weights
        for (_, features, offsets, taught), count in zip(lessons, counted, strict=True):
            scores = weights @ features + offsets
            total -= count * np.log(special.softmax(scores)[taught].sum() + 0.01)
            total -= 0 if taught[0] else count * 0.25 * special.log_softmax(scores[~taught])[0]
        return total

    fitted = minimise(loss(lessons, counts, penalty=2, slip=0.01, removed=0.25), np.zeros((2, 4)), 50)
    for weights, counted in zip(fitted, counts, strict=True):
        assert weights == pytest.approx(optimize.minimize(written_out, np.zeros(4), (counted,)).x, abs=0.03)
