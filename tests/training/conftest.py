import pytest


@pytest.fixture
def train(rasor, small_recipe, tiny_data):
    from training_runs import flags  # it imports torch, which the tests of recipes do without

    def call(out, *extra, recipe=small_recipe, data=tiny_data, **settings):
        return rasor("train", recipe, "--train", data, "--out", out, *flags(**settings), *extra)

    return call
