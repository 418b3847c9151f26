import pytest
import tagged

from rasor import Tagger


@pytest.fixture(scope="package")
def with_features():
    return Tagger.train(tagged.PAIRS)


@pytest.fixture(scope="package")
def with_encoder(bert_encoder):
    """Its weights start at random, so it must see words in several places, or it learns the places."""
    moved = [
        ("* " * count + text, [(start + 2 * count, end + 2 * count, name) for start, end, name in spans])
        for count in range(6)
        for text, spans in tagged.PAIRS
    ]
    return Tagger.train(moved, bert_encoder, epochs=10, learning_rate=0.005)


@pytest.fixture(params=["with_features", "with_encoder"])
def tagger(request):
    return request.getfixturevalue(request.param)
