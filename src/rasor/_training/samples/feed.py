"""Each step's tensors, built in this process or ahead of time by workers."""

import multiprocessing
from collections.abc import Iterator

import torch
from torch.utils.data import DataLoader, Dataset

from rasor._errors import RasorError
from rasor._models.encoded import Targets, Tensors
from rasor._runtime.tokens import Splitter
from rasor._training.samples.batches import Plan, collate
from rasor._training.samples.teacher import Teacher
from rasor._training.team import Team

_BATCHES_AHEAD = 8  # for each worker: enough to cover the drawing of a bucket's negatives

# With this process's weight: the team's mean is then the whole batch's loss, and a process with no share adds zero.
Batch = tuple[Tensors, Targets, float]


class Feed(Dataset[Batch]):
    def __init__(
        self, plan: Plan, splitter: Splitter, teacher: Teacher | None, max_answer_words: int, workers: int, team: Team
    ) -> None:
        if workers and "fork" not in multiprocessing.get_all_start_methods():
            raise RasorError("workers need a system that can fork; set workers=0")
        self._plan, self._splitter, self._teacher, self._team = plan, splitter, teacher, team
        self._max_answer_words, self._workers = max_answer_words, workers
        self._ahead: Iterator[Batch] | None = None

    def __getitem__(self, step: int) -> Batch:
        batch = self._plan.batch(step)
        share = self._team.own(batch)
        tensors = collate(share or batch[:1], self._splitter, self._max_answer_words, self._teacher)
        return *tensors, len(share) * self._team.size / len(batch)

    def take(self, step: int) -> Batch:
        """On the team's device. Steps are taken in order, from any first one."""
        if self._workers and self._ahead is None:
            loader = DataLoader(
                self,
                batch_size=None,
                sampler=range(step, self._plan.steps),
                num_workers=self._workers,
                prefetch_factor=_BATCHES_AHEAD,
                multiprocessing_context="fork",
                generator=torch.Generator(),  # the global one is the step's, for dropout
            )
            self._ahead = iter(loader)
        inputs, targets, weight = self[step] if self._ahead is None else next(self._ahead)
        device = self._team.device
        return {name: values.to(device) for name, values in inputs.items()}, targets.to(device), weight

    def close(self) -> None:
        """Torch stops the workers when their iterator is freed. It refers back to this feed, so it must be dropped."""
        self._ahead = None
