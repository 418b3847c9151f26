"""A model's answer to every question of a data set."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from rasor._data.examples import Example
from rasor._data.prediction_files import Prediction
from rasor._errors import warn_user
from rasor._progress import track
from rasor._reading.candidates import Scorer, Search, all_evidence
from rasor._reading.decision import decide
from rasor._text.words import has_words


def predict(
    scorer: Scorer, examples: Iterable[Example], allow_no_answer: bool, min_score: float | None = None
) -> Iterator[Prediction]:
    """Lazily, and in order. No answer is "" with no offsets."""
    return (given for given, _ in predict_with_guesses(scorer, examples, allow_no_answer, min_score))


def predict_with_guesses(
    scorer: Scorer, examples: Iterable[Example], allow_no_answer: bool, min_score: float | None
) -> Iterator[tuple[Prediction, Prediction]]:
    """For each question, the answer that is given, and the best one even if it is withheld."""
    if allow_no_answer and min_score is None and not scorer.config.abstention:
        warn_user("this model was not trained to abstain, so it always answers")
    ahead, behind = tee(examples)
    # The scorer refuses an empty question, so such a row keeps its turn as a question about no text.
    pairs = ((row.question, all_evidence([row.document])) if has_words(row.question) else ("what", []) for row in ahead)
    empty, first = 0, ""
    for decision, example in zip(decide(scorer, pairs, Search(1, scorer.config.max_answer_words)), behind, strict=True):
        if not has_words(example.question) or not has_words(example.context):
            empty, first = empty + 1, first or example.id
        nothing = guess = Prediction(example.id, example.question)
        withheld = False
        for span in decision.best(allow_no_answer=False):
            answer, score = example.context[span.start : span.end], round(span.probability, 6)
            guess = Prediction(example.id, example.question, answer, span.start, span.end, score)
            withheld = allow_no_answer and decision.abstains if min_score is None else span.probability < min_score
        yield nothing if withheld else guess, guess
    if empty:
        warn_user(f'{empty} empty questions or passages get the answer "" (first: question {first})')


def predict_texts(scorer: Scorer, examples: Sequence[Example], allow_no_answer: bool) -> dict[str, str]:
    """`{id: text}`, with "" for no answer."""
    return {row.id: row.answer for row in track(predict(scorer, examples, allow_no_answer), "questions", len(examples))}
