"""The order of the data, as a function of the seed alone, so that a run can resume at any step."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from rasor._models.encoded import Targets, Tensors
from rasor._models.span_model import to_tensors
from rasor._reading.span_table import whole_word_spans, widest_span
from rasor._runtime.tokens import Splitter, padded
from rasor._training.samples.pool import Sample, SamplePool
from rasor._training.samples.teacher import Teacher, WeightedSpan
from rasor._training.settings import BatchSettings, NoAnswerSettings

_BATCHES_A_BUCKET = 64
_MOST_LANES = 8


class Supply(NamedTuple):
    """One source's windows."""

    pool: SamplePool
    weight: float = 1.0
    takes_negatives: bool = True


class _Stream:
    """A source's samples and negatives, in one shuffle after another."""

    def __init__(self, supply: Supply, no_answer: NoAnswerSettings, seed: int) -> None:
        self.pool, self._seed = supply.pool, seed
        negatives = round(no_answer.negatives * len(self.pool.samples)) if supply.takes_negatives else 0
        self._hard_negatives = round(no_answer.hard_negatives * negatives)
        self.size = len(self.pool.samples) + negatives

    def numbers(self, start: int, end: int) -> np.ndarray:
        """Numbers past the samples' stand for negatives, the hard ones first."""
        rounds = range(start // self.size, end // self.size + 1)
        shuffles = [np.random.default_rng([self._seed, each]).permutation(self.size) for each in rounds]
        return np.concatenate(shuffles)[start % self.size :][: end - start]

    def sample(self, number: int, random: np.random.Generator) -> Sample:
        pool = self.pool
        if number < len(pool.samples):
            return pool.samples[number]
        hard = number - len(pool.samples) < self._hard_negatives
        choices = pool.with_negatives or pool.samples
        asked = choices[random.integers(len(choices))]
        return (pool.hard_negative if hard else pool.negative)(asked, random) or asked


class Plan:
    """Each epoch shuffles the samples and some fresh negatives into buckets, which are batched by length.

    An epoch has as many windows as all the sources together, and each source fills its weight's share of them.
    Successive steps take turns among a few buckets, so a worker that builds every eighth step fills only its own.
    """

    def __init__(self, supplies: Sequence[Supply], batches: BatchSettings, no_answer: NoAnswerSettings) -> None:
        self._seed, self._batch_size = batches.seed, batches.batch_size
        self._streams = [_Stream(supply, no_answer, batches.seed) for supply in supplies]
        windows, weights = sum(stream.size for stream in self._streams), sum(supply.weight for supply in supplies)
        self._shares = [max(1, round(windows * supply.weight / weights)) for supply in supplies]
        self.steps_an_epoch = math.ceil(sum(self._shares) / batches.batch_size)
        self._skipped = round(batches.skip_epochs * self.steps_an_epoch)
        self.steps = max(1, round(batches.epochs * self.steps_an_epoch))
        self._lanes = 2 ** int(math.log2(min(_MOST_LANES, math.ceil(self.steps_an_epoch / _BATCHES_A_BUCKET))))
        self._order = lru_cache(1)(self._shuffle)
        self._bucket = lru_cache(_MOST_LANES)(self._fill)

    def batch(self, step: int) -> list[Sample]:
        epoch, index = divmod(self._skipped + step, self.steps_an_epoch)
        turn, lane = divmod(index, self._lanes)
        group, place = divmod(turn, _BATCHES_A_BUCKET)
        return self._bucket(epoch, group * _BATCHES_A_BUCKET * self._lanes + lane)[place]

    def samples(self) -> Iterator[Sample]:
        """Every labelled sample that the run will see, at least once."""
        if self.steps >= self.steps_an_epoch:
            return (sample for stream in self._streams for sample in stream.pool.samples)
        return (sample for step in range(self.steps) for sample in self.batch(step))

    def _shuffle(self, epoch: int) -> np.ndarray:
        """Rows of a stream and a number in it. Each stream is spread evenly over the epoch."""
        rows = [
            np.column_stack([np.full(share, index), stream.numbers(epoch * share, (epoch + 1) * share)])
            for index, (stream, share) in enumerate(zip(self._streams, self._shares, strict=True))
        ]
        places = np.concatenate([(np.arange(share) + 0.5) / share for share in self._shares])
        return np.concatenate(rows)[np.argsort(places, kind="stable")]

    def _fill(self, epoch: int, first: int) -> list[list[Sample]]:
        """The batches of the bucket that starts at this step of the epoch."""
        random, size = np.random.default_rng([self._seed, epoch, 1 + first]), self._batch_size
        steps = range(first, self.steps_an_epoch, self._lanes)[:_BATCHES_A_BUCKET]
        numbers = np.concatenate([self._order(epoch)[step * size : (step + 1) * size] for step in steps])
        bucket = sorted((self._streams[at].sample(number, random) for at, number in numbers.tolist()), key=_length)
        return [bucket[index * size : (index + 1) * size] for index in random.permutation(len(steps))]


def _length(sample: Sample) -> int:
    return len(sample.question) + len(sample.passage)


def collate(
    samples: Sequence[Sample], splitter: Splitter, max_words: int, teacher: Teacher | None
) -> tuple[Tensors, Targets]:
    def weighted_spans(sample: Sample) -> list[WeightedSpan]:
        if sample.span is None:
            return [(0, 1, 0.0)]
        return teacher.spans(sample) if teacher else [(*sample.span, 1.0)]

    width = max(widest_span(sample.passage, max_words) for sample in samples)
    spans = padded([np.array(weighted_spans(sample)) for sample in samples])
    allowed = [whole_word_spans(row.passage, np.arange(len(row.passage)), width, max_words) for row in samples]
    starts, ends, weights = torch.from_numpy(spans).unbind(dim=-1)
    masks = torch.from_numpy(padded(allowed)), torch.tensor([sample.is_near_miss for sample in samples])
    targets = Targets(starts.long(), ends.long().clamp(min=1), weights.float(), *masks)
    inputs = splitter.inputs([(sample.question, sample.passage) for sample in samples])
    return to_tensors(inputs, torch.device("cpu")), targets
