"""`equals`: its arithmetic, its decoding against enumeration, and whole invoices with the bundled model."""

import itertools
import math
import random
from decimal import Decimal

import pytest

from rasor import Answer, Document, RasorError, Reader, extract
from rasor._fields.sums import decoding
from rasor._fields.sums.decoding import reconciled
from rasor._fields.sums.equations import read_equations
from rasor._fields.sums.labels import asks_plainly

TYPES = dict.fromkeys(("total", "net", "vat", "off", "price", "net amount", "pre-paid"), "money")
TYPES |= {"count": "number", "rate": "percent"}
STARTS = itertools.count()


def quote(written, score=0.9):
    """A "k" stands for a heading that says "in thousands"."""
    value = Decimal(written.removesuffix("k")) * (1000 if written.endswith("k") else 1)
    start = next(STARTS)
    return Answer(text=written.removesuffix("k"), start=start, end=start + 1, score=score, sentence="", value=value)


def flag_of(source, **written):
    equations = read_equations({"total": source}, TYPES, {"items.amount": "money"})
    cells = {"items.amount": [quote(each) for each in written.pop("items", ())]}
    answers = {name: quote(written[name]) if name in written else None for name in TYPES}
    chosen = reconciled(equations, answers, {name: [each] if each else [] for name, each in answers.items()}, cells)
    assert {name: each.text for name, each in chosen.items() if each} == {n: w.rstrip("k") for n, w in written.items()}
    return next(each.flag for each in chosen.values() if each)


@pytest.mark.parametrize(
    ("source", "written", "flag"),
    [
        ("net + vat", "total=119.01 net=100.00 vat=19.00", None),
        ("net + vat", "total=119.02 net=100.00 vat=19.00", "total is 0.02 more than net + vat"),
        ("net + vat", "total=45.65 net=42.38 vat=3.25", None),
        ("net + vat", "total=120 net=100.40 vat=19.99", None),
        ("net + vat", "total=121 net=100 vat=20", "total is 1.00 more than net + vat"),
        ("net + vat", "total=121k net=100k vat=20k", None),
        ("net + vat", "total=118k net=100k vat=20k", "total is 2,000.00 less than net + vat"),
        ("net + vat", "total=-119.00 net=-100.00 vat=-19.00", None),
        ("net + vat - off", "total=119.00 net=100.00 vat=19.00", None),
        ("net + vat", "total=119.00 vat=19.00", "total is 100.00 more than net + vat (no net was found)"),
        ("net + vat", "total=119.00", None),
        ("net + vat", "net=100.00 vat=19.00", "total cannot be checked against net + vat"),
        ("net − abs(off)", "total=90.00 net=100.00 off=-10.00", None),
        ("net - off - vat", "total=60.00 net=100.00 off=10.00 vat=30.00", None),
        ("(net - off) * (1 + rate / 100)", "total=97.25 net=100.30 off=10.00 rate=7.7", None),
        ("count * price", "total=333.33 count=1000 price=0.33", None),
        ("count * price", "total=40.00 count=3 price=10.00", "total is 10.00 more than count * price"),
        ("net / count", "total=5.00 net=10.00 count=0", "total cannot be checked against net / count"),
        ("net amount - pre-paid + net", "total=5.00 net=5.00", None),
    ],
)
def test_rounding_is_allowed_and_any_other_difference_is_flagged(source, written, flag):
    assert flag_of(source, **dict(each.split("=") for each in written.split())) == flag


def test_a_column_is_summed():
    assert flag_of("sum(items.amount)", total="30.01", items=["10.00"] * 3) is None
    assert flag_of("sum(items.amount)", total="40.00", items=["10.00"] * 3).startswith("total is 10.00 more")
    assert flag_of("sum(items.amount)", total="40.00") is None


@pytest.mark.parametrize("seed", range(20))
def test_decoding_agrees_with_enumeration(seed):
    rng, names = random.Random(seed), ("total", "net", "vat", "price", "off")
    likely = {}
    for name in names:
        weights = [rng.random() for _ in range(4)]
        values = rng.sample(range(1, 9), 4)
        likely[name] = [quote(f"{v}.00", w / sum(weights)) for v, w in zip(values, weights, strict=True)]

    def weight(combination):
        total, net, vat, price, off = (each.value for each in combination)
        met = (total == net + vat) + (net == price - off)
        return math.prod(each.score for each in combination) * decoding._AGREEMENT**met

    combinations = list(itertools.product(*likely.values()))
    best, everything = max(combinations, key=weight), sum(map(weight, combinations))
    equations = read_equations({"total": "net + vat", "net": "price - off"}, TYPES, {})
    alone = {name: max(own, key=lambda each: each.score) for name, own in likely.items()}
    chosen = reconciled(equations, alone, likely, {})
    assert [each.value for each in chosen.values()] == [each.value for each in best]
    for place, name in enumerate(names):
        marginal = sum(weight(each) for each in combinations if each[place] is best[place]) / everything
        assert chosen[name].flag or chosen[name].score == pytest.approx(marginal, abs=1e-3)


def test_a_chance_sum_of_unlikely_values_does_not_hide_a_wrong_one():
    likely = {"total": "191.00 12.00", "net": "100.00 10.00", "vat": "19.00 2.00"}
    likely = {name: [quote(own.split()[0], 0.95), quote(own.split()[1], 0.04)] for name, own in likely.items()}
    chosen = reconciled(
        read_equations({"total": "net + vat"}, TYPES, {}), {n: a[0] for n, a in likely.items()}, likely, {}
    )
    assert [(each.text, each.score) for each in chosen.values()] == [
        ("191.00", 0.95),
        ("100.00", 0.95),
        ("19.00", 0.95),
    ]
    assert {each.flag for each in chosen.values()} == {"total is 72.00 more than net + vat"}


def test_a_long_sum_is_decoded_among_fewer_values():
    likely = {f"part{n}": [quote(f"{n + 1 + 100 * k}.00", 0.9 / 10**k) for k in range(8)] for n in range(30)}
    types = dict.fromkeys([*likely, "total"], "money")
    equations = read_equations({"total": " + ".join(likely)}, types, {})
    likely["total"] = [quote("3.00", 0.6), quote("465.00", 0.4)]
    assert reconciled(equations, {name: own[0] for name, own in likely.items()}, likely, {})["total"].text == "465.00"


MONEY = {"net": "What is the net amount?", "vat": "How much is the tax?", "total": "What is the total?"}
PLAIN = {name: {"question": question, "type": "money"} for name, question in MONEY.items()}
FIELDS = PLAIN | {"total": PLAIN["total"] | {"equals": "net + vat"}}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("__import__('os').getcwd()", "unexpected '__import__'"),
        ("net + tax", "names 'tax'"),
        ("net + seller", "names 'seller'"),
        ("net ** 2", r"unexpected '\*'"),
        ("net vat", "unexpected 'vat'"),
        ("(net + vat", "ends too soon"),
        ("", "ends too soon"),
        ("net + total", "not the field itself"),
        ("1 + 2", "must name other fields"),
        ("sum(net)", "no column of numbers"),
        ("(" * 99 + "net" + ")" * 99, "nested"),
        ("net + " * 99 + "vat", "length <= 500"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(source, cause):
    with pytest.raises(RasorError, match=f"field total: .*{cause}"):
        extract(PLAIN | {"seller": "Who sells?", "total": PLAIN["total"] | {"equals": source}}, [])


def test_only_one_number_can_equal_something():
    with pytest.raises(RasorError, match="equals needs one value"):
        extract(PLAIN | {"total": {"question": "What is the total?", "equals": "net + vat"}}, [])


INVOICE = """Invoice 5512

Work | Hours | Net | VAT | Gross
Roof repair | 8 | 410.00 | 82.00 | 492.00
Gutters | 3 | 150.00 | 30.00 | 180.00

Subtotal: 560.00
VAT 20%: 112.00
Total: {}
"""


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def values(record):
    return [each and str(each.value) for each in record.values()]


@pytest.mark.parametrize(
    "text",
    [
        INVOICE.format("672.00"),
        INVOICE.format("672.00\nPaid: 600.00\nBalance due: 72.00"),
        INVOICE.format("672.00").replace("Total", "Grand total").replace("Subtotal", "Total"),
    ],
)
def test_values_that_add_up_are_chosen_and_are_sure(text, reader):
    [record] = extract(FIELDS, Document(text), reader)
    assert values(record) == ["560.00", "112.00", "672.00"]
    assert all(text[each.start : each.end] == each.text for each in record.values())
    assert not record.check


FOOT = INVOICE.partition("\nSubtotal")[0] + "Amount due | 11 | 560.00 | 112.00 | 672.00"
ACCOUNTS = "Item | 2030 | 2029\nRevenue | 7,400 | 6,900\nTotal costs | 5,100 | 4,800\nNet income | 2,300 | 2,100"


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        (INVOICE.format("672.00"), "What is the net amount?", "560.00"),
        (FOOT, "What is the amount due?", "672.00"),
        (ACCOUNTS, "What was the total revenue in 2030?", "7400"),
    ],
)
def test_without_equals_a_label_corrects_only_a_plain_question(text, question, value, reader, tmp_path):
    (path := tmp_path / "a.txt").write_text(text)
    [record] = extract({"it": {"question": question, "type": "money"}}, path, reader)
    assert values(record) == [value]


def test_a_question_about_something_else_is_not_plain():
    assert all(map(asks_plainly, ["What is the total amount including tax?", "How much VAT was charged?"]))
    assert not any(map(asks_plainly, ["What is the deposit?", "What rent is due?", "What is the income tax?"]))


def test_a_sum_of_one_years_figures_is_not_misled_by_labels(reader, tmp_path):
    asked = {"sales": "total revenue", "costs": "total cost", "income": "net income"}
    fields = {name: {"question": f"What was the {words} in 2030?", "type": "money"} for name, words in asked.items()}
    fields["income"]["equals"] = "sales - costs"
    (path := tmp_path / "a.txt").write_text(ACCOUNTS)
    [record] = extract(fields, path, reader)
    assert (values(record), record.check) == (["7400", "5100", "2300"], {})


def test_a_word_in_a_sentence_is_not_taken_for_a_label(reader):
    [record] = extract(FIELDS, Document("The repair costs 560.00, and with 112.00 in tax you owe us 672.00."), reader)
    assert values(record) == ["560.00", "112.00", "672.00"]


def test_a_wrong_sum_keeps_its_quotes_and_is_flagged(reader):
    [record] = extract(FIELDS, Document(INVOICE.format("627.00")), reader)
    assert values(record) == ["560.00", "112.00", "627.00"]
    reasons = {name: reason.removeprefix("low score, and ") for name, reason in record.check.items()}
    assert reasons == dict.fromkeys(MONEY, "total is 45.00 less than net + vat")


def test_a_printed_amount_is_not_dropped_to_make_the_sum_right(reader):
    fields = PLAIN | {"total": PLAIN["total"] | {"equals": "net + vat + shipping"}}
    fields["shipping"] = {"question": "What is the shipping cost?", "type": "money"}
    [record] = extract(fields, Document(INVOICE.format("672.00").replace("VAT 20", "Shipping: 9.00\nVAT 20")), reader)
    assert values(record) == ["560.00", "112.00", "672.00", "9.00"]
    assert "9.00 less" in record.check["total"]


def test_a_missing_value_is_never_computed(reader):
    [record] = extract(FIELDS, Document("Invoice 5512\n\nSubtotal: 560.00\nTotal: 672.00"), reader)
    assert values(record) == ["560.00", None, "672.00"]
    assert "no vat was found" in record.check["total"]


def test_a_checked_cell_stays_and_the_others_must_agree_with_it(reader, tmp_path):
    (path := tmp_path / "a.txt").write_text(INVOICE.format("672.00"))
    (tmp_path / "checked.csv").write_text(f"source,total\n{path},492.00\n")
    [record] = extract(FIELDS, path, reader, examples=tmp_path / "checked.csv")
    assert (record["total"].text, record["total"].flag) == ("492.00", None)
    assert "less than net + vat" in record.check["net"]


def test_a_document_without_amounts_has_empty_cells(reader):
    [record] = extract(FIELDS, Document("Thank you for your letter."), reader)
    assert (values(record), record.check) == ([None] * 3, {})


@pytest.mark.parametrize("max_error", [None, 0.5])
def test_fields_that_examples_have_taught_are_checked_too(max_error, reader, tmp_path):
    table = "source,net,vat,total\n"
    for net in range(100, 700, 100):
        text = f"Invoice {net + 7}\n\nFirst: {net}.00\nSecond: {net // 5}.00\nThird: {net * 6 // 5}.00"
        (path := tmp_path / f"{net}.txt").write_text(text)
        table += f"{path},{net},{net // 5},{net * 6 // 5}\n"
    (examples := tmp_path / "checked.csv").write_text(table)
    new = Document("Invoice 12\n\nFirst: 750.00\nSecond: 150.00\nThird: 990.00")
    [record] = extract(FIELDS, new, reader, examples=examples, max_error=max_error)
    assert values(record) == ["750.00", "150.00", "990.00"]
    assert "90.00 more than net + vat" in record.check["total"]
