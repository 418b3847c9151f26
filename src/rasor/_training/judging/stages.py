"""One stage of the judge's training: its lessons, in batches, and the loss."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

import msgspec
import torch
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from rasor._judging.shortlist import Shortlist
from rasor._judging.windows import statement_tokens
from rasor._models.judge_model import JudgeModel
from rasor._training.arithmetic import tuned_torch
from rasor._training.judging.cases import Case, Lesson, lesson_of
from rasor._training.loop import Trainer
from rasor._training.settings import Recipe
from rasor._training.team import lone_team

_LESSONS_A_GROUP, _GROUPS_A_STEP = 5, 4
_EVIDENCE_WEIGHT = 0.3  # below 1, since the verdict is what a table shows


class Share(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cases: int
    tokens: tuple[int, int]  # the size of each window is drawn from this range


class Stage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    learning_rate: float
    frozen_layers: int
    sources: dict[str, Share]


def lessons_of(cases: Iterable[Case], share: Share, shortlist: Shortlist, tokenizer: Tokenizer) -> list[Lesson]:
    lessons, chance, last = [], Random(0), None
    for case in sorted(cases, key=lambda case: (len(case.text.tokens), case.text.tokens[0])):
        if case.text is not last:
            indexed, last = shortlist.index(case.text), case.text
            topics = shortlist.topics(indexed)
        statement = statement_tokens(tokenizer, case.statement)
        scores = shortlist.scores(statement_tokens(tokenizer, case.statement.lower()), indexed, topics)
        lessons.append(lesson_of(case, statement, scores, chance.randint(*share.tokens), chance))
    return lessons


def loss_of(model: JudgeModel, lessons: Sequence[Lesson]) -> torch.Tensor:
    """The score of a pair is its verdict's plus its evidence's log-share, so the pairs' softmax parts into two."""
    token_ids = pad_sequence([torch.from_numpy(lesson.window.token_ids) for lesson in lessons], batch_first=True)
    verdicts, by_token = model(token_ids, token_ids > 0)
    loss = torch.nn.functional.cross_entropy(
        verdicts, torch.tensor([each.verdict for each in lessons]), reduction="sum"
    )
    for (window, _, is_evidence), scores in zip(lessons, by_token, strict=True):
        if is_evidence.any():
            by_sentence = (torch.from_numpy(window.shares) @ scores[: len(window.token_ids)]).log_softmax(0)
            loss = loss - _EVIDENCE_WEIGHT * by_sentence[torch.from_numpy(is_evidence)].logsumexp(0)
    return loss


def train_stage(model: JudgeModel, stage: Stage, lessons: list[Lesson], folder: Path) -> None:
    """A step takes several groups, each of lessons of one length, so that next to nothing is padding."""
    chance = Random(stage.name)
    lessons = sorted(chance.sample(lessons, len(lessons)), key=lambda lesson: len(lesson.window.token_ids))
    groups = [lessons[start : start + _LESSONS_A_GROUP] for start in range(0, len(lessons), _LESSONS_A_GROUP)]
    chance.shuffle(groups)
    size = _LESSONS_A_GROUP * _GROUPS_A_STEP

    def loss_at(step: int) -> torch.Tensor:
        own = groups[step * _GROUPS_A_STEP :][:_GROUPS_A_STEP]
        return torch.stack([loss_of(model, group) for group in own]).sum() / size

    for depth, part in enumerate(model.encoder.layers):
        part.requires_grad_(depth >= stage.frozen_layers)
    model.encoder.tokens.requires_grad_(False)
    model.encoder.norm.requires_grad_(False)
    settings = {"learning_rate": stage.learning_rate, "schedule": "linear", "warmup": 0.04, "clip_norm": 1.0}
    recipe = Recipe().changed(settings | {"batch_size": size, "weight_decay": 0.01, "checkpoint_seconds": 240})
    with tuned_torch():
        Trainer(model, recipe, folder, loss_at, None, lone_team()).run(len(groups) // _GROUPS_A_STEP)
