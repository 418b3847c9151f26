"""Whether a model's scores mean something: calibration, telling passages apart, abstention and long texts.

python benchmarks/scores.py dev-v1.1.json.gz calibration passages abstention articles growth
"""

import argparse
import random
from pathlib import Path

import numpy as np
import peers
from sklearn.metrics import roc_auc_score

from rasor import Reader
from rasor._data.squad import read_squad
from rasor._evaluation.metrics import score_answer
from rasor._progress import track


def best(reader, pairs, allow_no_answer=False):
    found = reader.answer_many(pairs, allow_no_answer=allow_no_answer)
    return [answers[0] if answers else None for answers in track(found, "questions", len(pairs))]


def own_paragraphs(examples):
    return [(example.question, example.context) for example in examples]


def accuracy(examples, answers):
    """`[questions, 2]`: exact match and F1. Where the text holds no answer, every answer is wrong."""
    pairs = zip(examples, answers, strict=True)
    return np.array([score_answer(answer.text, row) if row.references else (0, 0) for row, answer in pairs])


def without_answer(example, paragraphs):
    answers = [reference.text.lower() for reference in example.references]
    return [text for text in paragraphs if not any(answer in text.lower() for answer in answers)]


def calibration(reader, examples, articles):
    answers = best(reader, own_paragraphs(examples))
    scores, (exact, f1) = np.array([answer.score for answer in answers]), accuracy(examples, answers).T
    bins = np.minimum((scores * 10).astype(int), 9)  # ten, of equal width
    error = np.abs(np.bincount(bins, scores - exact)).sum() / len(scores)
    return f"EM {100 * exact.mean():.2f}, F1 {100 * f1.mean():.2f}, mean score {scores.mean():.3f}, ECE {error:.3f}"


def passages(reader, examples, articles):
    choose = random.Random(0).choice
    others = [
        (row.question, choose(texts)) for row in examples if (texts := without_answer(row, articles[row.article]))
    ]
    scores = [answer.score for answer in best(reader, own_paragraphs(examples) + others)]
    area = roc_auc_score([1] * len(examples) + [0] * len(others), scores)
    return f"AUROC {area:.3f}, own paragraph against another of its article that lacks the answer"


def abstention(reader, examples, articles):
    """A paragraph stands for a window. Those of the question's own article come first."""
    rng, lines = random.Random(0), []
    everything = [text for texts in articles.values() for text in texts]
    for windows in (1, 10, 100):
        asked = examples[: max(2 * len(examples) // windows, 50)]
        answerable, unanswerable = [], []
        for row in asked:
            near = without_answer(row, articles[row.article])
            far = [text for text in without_answer(row, rng.sample(everything, len(everything))) if text not in near]
            others = (rng.sample(near, len(near)) + far)[:windows]
            answerable.append((row.question, [row.context, *others[1:]]))
            unanswerable.append((row.question, others))
        missed = np.mean([answer is None for answer in best(reader, answerable, allow_no_answer=True)])
        invented = np.mean([answer is not None for answer in best(reader, unanswerable, allow_no_answer=True)])
        lines.append(
            f"{windows} windows, {len(asked)} questions: false abstentions {missed:.1%}, false answers {invented:.1%}"
        )
    return "; ".join(lines)


def whole_articles(reader, examples, articles):
    whole = [(example.question, "\n\n".join(articles[example.article])) for example in examples]
    short, long = (
        100 * accuracy(examples, best(reader, pairs))[:, 1].mean() for pairs in (own_paragraphs(examples), whole)
    )
    return f"F1 {short:.1f} on the paragraph, {long:.1f} on the whole article"


def growth(model, examples, articles):
    words, lines = " ".join(text for texts in articles.values() for text in texts).split(), []
    for count in (10_000, 100_000):
        result = peers.run(model, [(examples[0].question, " ".join(words[:count]))])
        lines.append(f"{count} words: {1 / result['a_second']:.2f} s, peak {result['megabytes']:.0f} MB")
    return "; ".join(lines)


def main():
    parts = {"calibration": calibration, "passages": passages, "abstention": abstention, "articles": whole_articles}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=[*parts, "growth"])
    parser.add_argument("--model", default="fast")
    parser.add_argument("--questions", type=int, help="the size of a fixed random sample; by default all")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    examples, articles = read_squad(arguments.data), {}
    for example in examples:
        articles.setdefault(example.article, {})[example.context] = None
    random.Random(0).shuffle(examples)
    examples, reader = examples[: arguments.questions], Reader.load(arguments.model, threads=arguments.threads)
    for name in arguments.parts:
        report = (
            growth(arguments.model, examples, articles) if name == "growth" else parts[name](reader, examples, articles)
        )
        print(f"{name} ({len(examples)} questions): {report}", flush=True)


if __name__ == "__main__":
    main()
