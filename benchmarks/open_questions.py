"""SQuAD's articles as a folder, and its questions asked with no hint of the passage.

python benchmarks/open_questions.py dev-v1.1.json.gz
"""

import argparse
import random
import re
import tempfile
import time
from pathlib import Path

from folders import articles_of, ask_each, write_articles
from machine import describe_cpu

from rasor import Index
from rasor._data.squad import read_squad
from rasor._evaluation.metrics import score_predictions


def misspelt(question, chance):
    """Two neighbouring letters that differ change places in each of the two longest words."""
    for word in sorted(re.finditer(r"[A-Za-z]+", question), key=lambda word: -len(word[0]))[:2]:
        if places := [at for at in range(word.start(), word.end() - 1) if question[at] != question[at + 1]]:
            at = chance.choice(places)
            question = question[:at] + question[at + 1] + question[at] + question[at + 2 :]
    return question


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, help="a fixed sample of this many; default: all")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--may-abstain", action="store_true", help="leave out --always-answer")
    parser.add_argument("--misspelt", action="store_true", help="swap two letters in the two longest words")
    parser.add_argument("--as-typed", action="store_true", help="do not correct the spelling")
    parser.add_argument("--semantic", action="store_true", help="ask an index with embeddings")
    arguments = parser.parse_args()
    examples = read_squad(arguments.data)
    asked = random.Random(0).sample(examples, arguments.questions or len(examples))
    flags = ["--model", arguments.model] + ["--always-answer"] * (not arguments.may_abstain)
    flags += ["--as-typed"] * arguments.as_typed
    chance = random.Random(0)
    questions = [misspelt(each.question, chance) if arguments.misspelt else each.question for each in asked]
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_articles(articles := articles_of(examples), Path(scratch) / "articles")
        if arguments.semantic:
            Index.build(folder, folder, semantic=True).close()
        began = time.perf_counter()
        answers = ask_each(questions, scratch, *["--index"] * arguments.semantic, folder, *flags)
        seconds = time.perf_counter() - began
    scores = score_predictions(asked, dict(zip((example.id for example in asked), answers, strict=True)))
    print(describe_cpu())
    print(
        f"{len(articles)} articles, {len(asked)} questions: EM {scores['exact_match']:.1f}, F1 {scores['f1']:.1f}, "
        f"{answers.count('')} without an answer, {len(asked) / seconds:.1f} questions/s"
    )


if __name__ == "__main__":
    main()
