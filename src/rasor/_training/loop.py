"""The optimisation loop: steps, validation, logs and checkpoints."""

import copy
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Generic, TypeVar

import torch

from rasor._errors import RasorError, printable
from rasor._models.span_model import SpanModel
from rasor._progress import Progress, console
from rasor._training.checkpoint import CHECKPOINT, RunState, Validation
from rasor._training.distillation.pruner import Pruner
from rasor._training.logs import Logs
from rasor._training.settings import OptimizerSettings, Recipe
from rasor._training.team import Team

Model = TypeVar("Model", bound=torch.nn.Module)

_LOG_STEPS = 20


def learning_rate(settings: OptimizerSettings, step: int, steps: int) -> float:
    warm = min(1.0, (step + 1) / max(1.0, settings.warmup * steps))
    if settings.schedule == "linear":
        return settings.learning_rate * min(warm, (1 - step / steps) / (1 - settings.warmup))
    return settings.learning_rate * warm * settings.decay ** (step // settings.decay_steps)


class Trainer(Generic[Model]):
    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        folder: Path,
        loss_at: Callable[[int], torch.Tensor],
        validate: Callable[[Model, int], Validation] | None,
        team: Team,
    ) -> None:
        self._model, self._recipe, self._folder, self._validate, self._team = model, recipe, folder, validate, team
        self._learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
        decay = recipe.optimizer.weight_decay
        groups = [
            {"params": [weight for weight in self._learned if weight.ndim > 1], "weight_decay": decay},
            {"params": [weight for weight in self._learned if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        self._average = copy.deepcopy(model) if recipe.optimizer.weight_average else model
        self._averaged = [parameter for parameter in self._average.parameters() if parameter.requires_grad]
        self._state = RunState(model, torch.optim.AdamW(groups, fused=True), self._average)
        self._checkpoint = folder / CHECKPOINT
        if self._checkpoint.exists():
            self._state.restore(self._checkpoint)
            console.print(f"resuming at step {self._state.record.step}")
        self._pruner = None
        if recipe.transformer.prune and isinstance(model, SpanModel) and isinstance(self._average, SpanModel):
            self._pruner = Pruner(model, self._average, self._state.optimizer, recipe.transformer.prune, recipe.text)
        self._loss_at = team.averaging_gradients(model, loss_at)

    def run(self, steps: int) -> list[Validation]:
        """Train up to step `steps`, or until validation stalls, and leave the best weights in the model."""
        state, recipe = self._state, self._recipe
        saved = time.monotonic()
        losses: deque[float] = deque(maxlen=_LOG_STEPS)
        seconds: deque[float] = deque(maxlen=_LOG_STEPS)
        logs = Logs(self._folder / "logs", state.record.step + 1)
        with Progress("step", steps, state.record.step) as bar, _deferred_stop() as stop:
            while state.record.step < steps and not self._stalled():
                rate = learning_rate(recipe.optimizer, state.record.step, steps)
                started = time.perf_counter()
                losses.append(self._step(rate))
                seconds.append(time.perf_counter() - started)
                step = state.record.step
                if self._pruner:
                    self._pruner.after_step(step, steps)
                loss, speed = fmean(losses), recipe.batches.batch_size / fmean(seconds)
                if step % _LOG_STEPS == 0 or step == steps or len(losses) == 1:
                    logs.add("train", step, loss=loss, examples_a_second=speed, learning_rate=rate)
                bar.advance(note=f"recent loss {loss:.3f}  {speed:.1f} examples/s")
                final_size = not self._pruner or step >= self._pruner.last_step(steps)  # a larger model must not win
                if final_size and (step % recipe.validation.validate_steps == 0 or step == steps):
                    self._keep_if_best(logs)
                stopping = self._team.mean(float(stop.is_set())) > 0  # all stop at one step, whoever was signalled
                due = time.monotonic() - saved >= recipe.output.checkpoint_seconds
                if self._team.leads and (stopping or due or step == steps or self._stalled()):
                    state.save(self._checkpoint)
                    saved = time.monotonic()
                if stopping:
                    self._team.mean(0.0)  # wait for the checkpoint: a launcher ends all processes once one exits
                    console.print(f"stopped at step {step}; add --resume to go on")
                    raise KeyboardInterrupt
        if state.record.step < steps:
            console.print(f"stopped early: the last {recipe.validation.patience} validations brought no gain")
        self._model.load_state_dict(self._average.state_dict() | state.best)
        return state.record.validations

    def _stalled(self) -> bool:
        scores, patience = [row.f1 for row in self._state.record.validations], self._recipe.validation.patience
        return 0 < patience < len(scores) and max(scores[-patience:]) <= max(scores[:-patience])

    def _step(self, rate: float) -> float:
        state, settings, seed = self._state, self._recipe.optimizer, self._recipe.batches.seed
        step = state.record.step
        # Dropout needs no stored generator state, and differs between processes.
        torch.manual_seed((seed * 1_000_003 + step + self._team.rank * 1_000_000_007) % 2**32)
        self._model.train()
        loss = self._loss_at(step)
        state.optimizer.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self._learned, settings.clip_norm, foreach=True).isfinite():
            raise RasorError(f"training diverged at step {step}; start again with a lower learning_rate")
        for group in state.optimizer.param_groups:
            group["lr"] = rate
        state.optimizer.step()
        if settings.weight_average:
            with torch.no_grad():
                for average, weight in zip(self._averaged, self._learned, strict=True):
                    average.lerp_(weight, 1 - min(settings.weight_average, (1 + step) / (10 + step)))
        state.record.step += 1
        return self._team.mean(loss.item())

    def _keep_if_best(self, logs: Logs) -> None:
        if self._validate is None:
            return
        record = self._state.record
        scores = self._validate(self._average, record.step)
        if all(scores.f1 >= earlier.f1 for earlier in record.validations):
            weights = self._average.named_parameters()
            self._state.best = {name: weight.detach().cpu().clone() for name, weight in weights if weight.requires_grad}
        record.validations.append(scores)
        logs.add("validation", record.step, exact_match=scores.exact_match, f1=scores.f1)
        console.print(f"step {record.step}: validation F1 {scores.f1:.2f}")
        if scores.by_source:
            logs.add("validation_f1", record.step, **scores.by_source)
            console.print(printable(", ".join(f"{name} {f1:.1f}" for name, f1 in scores.by_source.items())))


@contextmanager
def _deferred_stop() -> Iterator[threading.Event]:
    """Let Ctrl-C or SIGTERM finish the step, so that the checkpoint is whole. A second signal acts at once."""
    stop = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if in_main_thread}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def request_stop(*_: object) -> None:
        stop.set()
        restore()

    for number in before:
        signal.signal(number, request_stop)
    try:
        yield stop
    finally:
        restore()
