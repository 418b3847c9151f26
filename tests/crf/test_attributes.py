from collections import Counter, OrderedDict
from fractions import Fraction

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor import RasorError
from rasor.crf import CRF, Template
from rasor.crf._features.attributes import Vocabulary
from rasor.crf._features.encoder import Encoder


def attributes(token):
    vocabulary = Vocabulary()
    found = vocabulary.encode([[token]], 0, grow=True)
    return list(zip(vocabulary.names(found.attributes.tolist()), found.values.tolist(), strict=True))


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=40)
leaves = texts | st.booleans() | st.integers(-(2**63), 2**64) | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    leaves | st.lists(texts) | st.sets(texts), lambda inner: st.dictionaries(texts, inner), max_leaves=8
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(texts, values, max_size=4) | st.lists(texts, max_size=20))
def test_any_token_gives_the_attributes_that_crfsuite_gives(token):
    ours, theirs = attributes(token), pycrfsuite.ItemSequence([token]).items()[0]
    assert {name for name, _ in ours} == set(theirs)
    assert set(theirs.items()) <= set(ours)  # the peer's view keeps one value of a repeated name


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        (["a", "b:2"], {"a": 1, "b:2": 1}),
        ({"t": True, "f": False, "n": 3}, {"t": 1, "f": 0, "n": 3}),
        ({"d": {"k": "v", "z": 0.5}, "l": ("x", "y")}, {"d:k:v": 1, "d:z": 0.5, "l:x": 1, "l:y": 1}),
        ({"v": np.array([0.5, -1])}, {"v:0": 0.5, "v:1": -1}),
        ({"v": [0.5, -1]}, {"v:0": 0.5, "v:1": -1}),
        (np.array([2, 3], np.float32), {"0": 2, "1": 3}),
        ({"a": np.float32(0.5), "b": np.True_, np.str_("c"): np.str_("d")}, {"a": 0.5, "b": 1, "c:d": 1}),
        (OrderedDict(a=Fraction(1, 4), b=b"x"), {"a": 0.25, "b:x": 1}),
        (Counter("aab"), {"a": 2, "b": 1}),
        ({"w": "caf\udce9"}, {"w:caf\udce9": 1}),
        ({str(n): n for n in (-129, -33, 128, 256, 70_000, -70_000, 2**40)}, None),
        ({str(n): 1 for n in range(70_000)}, None),
        ({"w" * 300: 1, "w" * 70_000: 2}, None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_forms_of_a_token(token, expected):
    assert dict(attributes(token)) == (expected or token)


def test_all_spellings_of_an_attribute_are_one_and_unknown_ones_are_passed_over():
    vocabulary = Vocabulary(["a", "w:x"])
    found = vocabulary.encode([[{"w": "x"}, ["new", "w:x"]], [{}, {"w:x": 2, "w": "y"}]], 0, grow=False)
    assert [part.tolist() for part in found] == [[0, 1, 2, 2, 3], [1, 1, 1], [1, 1, 2]]
    assert vocabulary.names() == ["a", "w:x"]


def test_values_other_than_one_may_first_come_late_in_the_data():
    X = [[{"a": 1}] * 1200, [{"a": 3}] + [{"b": 1}] * 1200, [{"b": 1}]]
    data = Encoder.start(None, X, None).encode_all(X, grow=True, verbose=False)
    assert data.states.values.tolist() == [1] * 1200 + [3] + [1] * 1201


LOOP = {}
LOOP["again"] = LOOP


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ({"k": float("nan")}, "the key 'k' has the value nan"),
        ({"k": None}, "the key 'k' has the value None"),
        ({"d": {"k": float("inf")}}, "the key 'd:k' has the value inf"),
        ({"v": np.array([1, np.nan])}, "the key 'v:1' has the value nan"),
        ({"v": np.ones((2, 2))}, "the key 'v:0' has the value"),
        ({"l": ["a", None]}, "None under the key 'l' is not text"),
        ({1: "a"}, "1 is not text"),
        ("word", "its features are the str 'word'"),
        (None, "its features are the NoneType"),
        (LOOP, "the key 'again' is nested more than 32 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_value_is_named_in_training_and_in_tagging(token, message):
    good = [[{"w": "a"}] * 1500, [{"w": "b"}] * 3]
    bad, y = [good[0], [*good[1][:2], token]], [["A"] * 1500, ["B"] * 3]
    with pytest.raises(RasorError, match=f"sequence 1, token 2: {message}"):
        CRF().fit(bad, y)
    with pytest.raises(RasorError, match=f"sequence 1, token 2: {message}"):
        CRF(max_iterations=1).fit(good, y).predict(bad)


def test_templates_expand_as_in_crfpp():
    template = Template("# words\r\nU05:%x[-1,0]/%x[0,0]\r\n\r\nU1:%x[2,1]\nU2:%x[-3,0]\nB7:%x[0,1]\n")
    crf = CRF(features=template).fit([[("red", "JJ"), ("fox", "NN")]], [["A", "B"]])
    assert crf.attributes_ == ["U05:_B-1/red", "U1:_B+1", "U2:_B-3", "U05:red/fox", "U1:_B+2", "U2:_B-2"]
    assert list(crf.edge_features_) == [("B7:NN", "A", "B")]
    assert crf.transition_features_ == {}


def test_a_b_template_learns_what_states_and_transitions_cannot():
    rng = np.random.default_rng(0)
    X = [["start", *rng.choice(["keep", "flip"], 7)] for _ in range(60)]
    y = [["AB"[flips % 2] for flips in np.cumsum(np.array(x) == "flip")] for x in X]
    plain, edged = (
        CRF(features=Template(text), c2=0.1).fit(X[:40], y[:40]) for text in ("U:%x[0,0]\nB", "U:%x[0,0]\nB:%x[0,0]")
    )
    assert edged.score(X[40:], y[40:]) == 1
    assert plain.score(X[40:], y[40:]) < 0.8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U:%x[0,0]\nX:%x[0,0]", "line 2"),
        ("U:%x[0]", "line 1"),
        ("U:%y[0,0]", "line 1"),
        ("# B", "no templates"),
        ("U:%x[0,1]", "column 1"),
    ],
)
def test_a_bad_template_is_named(text, message):
    with pytest.raises(RasorError, match=message):
        CRF(features=Template(text)).fit([["a"]], [["A"]])


def test_default_features_carry_over_to_new_words_and_check_the_columns():
    X = [[(name, "NNP"), (verb, "VBD")] for name, verb in [("Ann", "walked"), ("Bo", "talked"), ("Cy", "jumped")]]
    crf = CRF(features="default").fit(X + [x[::-1] for x in X], [["B-PER", "O"]] * 3 + [["O", "B-PER"]] * 3)
    assert crf.predict_single([("hopped", "?"), ("Di", "?")]) == ["O", "B-PER"]
    with pytest.raises(RasorError, match="token 0: 'Di' is not a tuple of 2 strings"):
        crf.predict_single(["Di"])


def test_the_default_features_keep_the_names_that_saved_models_use():
    crf = CRF(features="default").fit([["to", "B52s"]], [["O", "B-X"]])
    assert {name for name, label in crf.state_features_ if label == "B-X"} - {"bias", "digits=0"} == {
        *("word[-2]=_B-1", "word[-1]=to", "word[0]=b52s", "word[1]=_B+1", "word[2]=_B+2", "earlier=to"),
        *("word[-1]|word[0]=to|b52s", "word[0]|word[1]=b52s|_B+1", "shape[-1]=x", "shape[0]=X9x", "shape[1]=_B+1"),
        *("word[-1]|shape[0]=to|X9x", "word[1]|shape[0]=_B+1|X9x", "prefix2=b5", "prefix3=b52"),
        *("suffix1=s", "suffix2=2s", "suffix3=52s", "suffix4=b52s"),
    }
