"""Scores by kind of answer, by kind of question, and by the model's confidence."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rasor._data.examples import Example
from rasor._evaluation.uncertainty import Interval, bootstrap_interval
from rasor._text.words import word_offsets

METRICS = {"exact_match": "EM", "f1": "F1"}  # the columns of `score_questions`
LENGTHS = ("none", "1", "2", "3", "4", "5", "6", "7", "8", ">8")
QUESTION_WORDS = ("what", "which", "who", "when", "where", "why", "how many", "how", "other")

_QUESTION_WORD = re.compile(r"\b(?:what|which|who|whom|whose|when|where|why|how many|how much|how)\b")
_COUNTED_AS = {"whom": "who", "whose": "who", "how much": "how many"}
_BINS = 10


class Group(NamedTuple):
    """Some of the questions, with their scores in percent."""

    label: str
    questions: int
    exact_match: Interval
    f1: Interval


class Bin(NamedTuple):
    """The answers whose probabilities lie in one tenth of the scale. All is from 0 to 1."""

    start: float
    end: float
    answers: int
    mean_probability: float
    exact_match: Interval


def summarise(label: str, scores: np.ndarray) -> Group:
    """`scores` is `[questions, 2]` here and below, as `score_questions` gives it."""
    return Group(label, len(scores), bootstrap_interval(100 * scores[:, 0]), bootstrap_interval(100 * scores[:, 1]))


def predicted_lengths(examples: Sequence[Example], predictions: Mapping[str, str]) -> np.ndarray:
    """`[questions]`: the words in each answer. A punctuation mark is a word."""
    return np.array([len(word_offsets(predictions.get(example.id, ""))) for example in examples])


def by_predicted_length(lengths: np.ndarray, scores: np.ndarray) -> list[Group]:
    """The paper's Figure 2: a group for each of `LENGTHS` that some answer has."""
    return _groups(LENGTHS, [LENGTHS[min(int(length), len(LENGTHS) - 1)] for length in lengths], scores)


def by_question_word(questions: Sequence[str], scores: np.ndarray) -> list[Group]:
    """A question belongs to its first question word, wherever that stands."""
    found = (_QUESTION_WORD.search(" ".join(question.lower().split())) for question in questions)
    return _groups(QUESTION_WORDS, [_COUNTED_AS.get(word[0], word[0]) if word else "other" for word in found], scores)


def _groups(order: Sequence[str], labels: list[str], scores: np.ndarray) -> list[Group]:
    of_question = np.array(labels)
    return [summarise(label, scores[of_question == label]) for label in order if label in of_question]


def calibration_bins(probabilities: np.ndarray, exact: np.ndarray) -> list[Bin]:
    numbers, bins = _bin_numbers(probabilities), []
    for number in np.unique(numbers).tolist():
        inside = numbers == number
        mean, right = float(probabilities[inside].mean()), bootstrap_interval(exact[inside])
        bins.append(Bin(number / _BINS, (number + 1) / _BINS, int(inside.sum()), mean, right))
    return bins


def calibration_error(probabilities: np.ndarray, exact: np.ndarray) -> float:
    """The gap between mean probability and exact match in ten bins of equal width, weighted by their sizes."""
    return float(np.abs(np.bincount(_bin_numbers(probabilities), probabilities - exact)).sum() / len(probabilities))


def _bin_numbers(probabilities: np.ndarray) -> np.ndarray:
    return np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
