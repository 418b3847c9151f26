import runpy
from pathlib import Path

import pytest
import tiny
import torch
import transformers
from tokenizers import decoders

from rasor._data.examples import Example, Reference

TEXT = "Mara wrote the manual. The depot is in Oslo."
PARAGRAPH = Example("a", "Where is the depot?", TEXT, (Reference("Oslo", 39),), 0, "The_depot")


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "generate_questions.py"))


def test_a_lesson_is_the_answer_s_sentence_and_its_question(script):
    [(prompt, reply)] = script["lessons"]([PARAGRAPH], {TEXT: list(script["sentences_of"](PARAGRAPH))})
    assert prompt == "sentence: The depot is in Oslo. title: The depot before: Mara wrote the manual. "
    assert reply == "Oslo question: Where is the depot?"


def test_only_distinct_whole_questions_with_an_answer_in_their_sentence_are_kept(script):
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tiny.tokenizer("bpe"), pad_token="<pad>")
    tokenizer.backend_tokenizer.decoder = decoders.ByteLevel()
    replies = ["Oslo question: Where?", "Oslo question: Where?", "Mara question: Who?", "depot question: What is", "?"]

    class Writer(torch.nn.Module):
        def generate(self, **_):
            return tokenizer(replies, padding=True, return_tensors="pt")["input_ids"]

    _, second = script["sentences_of"](PARAGRAPH)
    [kept] = script["ask"](Writer(), tokenizer, [second], len(replies), 1)
    assert (kept.question, kept.context, kept.references) == ("Where?", TEXT, PARAGRAPH.references)
