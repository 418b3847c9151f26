import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["crf.md", "crf-feature-functions.md", "tagging.md"])
def test_the_examples_print_what_the_docs_say(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(Path(__file__).parents[2] / "docs" / page), False, encoding="utf-8")
    assert attempted and not failed
