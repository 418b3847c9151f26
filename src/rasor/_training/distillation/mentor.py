"""A teacher that reads each batch beside the model. It shows its states too, and can answer reworded text."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from rasor._errors import RasorError
from rasor._models.encoded import Targets, Tensors
from rasor._models.encoders.transformer import TransformerConfig, TransformerEncoder
from rasor._reading.locate import find_model
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.tokens import SubwordSplitter
from rasor._training.settings import DistillationSettings
from rasor._training.setup import Trainable, load_trainable

_SPANS = 24
_NEIGHBOURS = 8
_ROWS_AT_A_TIME = 2048


def _vocabulary(trainable: Trainable) -> dict[str, int]:
    assert isinstance(trainable.splitter, SubwordSplitter)
    return trainable.splitter.tokenizer.get_vocab()


class Mentor:
    def __init__(self, settings: DistillationSettings, student: Trainable, bf16: bool) -> None:
        mentor = load_trainable(find_model(settings.mentor))
        self._model = mentor.model.to(student.model.device).eval()
        self._settings, self._bf16 = settings, bf16
        self._abstains = student.config.abstention is not None and mentor.config.abstention is not None
        encoder, own, taught = self._model.encoder, self._model.config.encoder, student.model.config.encoder
        if not (
            isinstance(own, TransformerConfig)
            and isinstance(taught, TransformerConfig)
            and (own.width, own.layers, _vocabulary(mentor)) == (taught.width, taught.layers, _vocabulary(student))
            and own.positions >= student.config.window_tokens
            and not own.keep_tokens
            and (taught.layout or not own.layout)
        ):
            raise RasorError(
                f"the mentor {settings.mentor} must have the model's tokenizer, width and layers, keep every token, "
                "and read layout only if the model does; give any other model as teacher"
            )
        assert isinstance(encoder, TransformerEncoder)
        self._embeddings = encoder.tokens.weight
        self._widest = min((keep for _, keep in taught.keep_tokens), default=None)
        self._states: dict[int, Tensor] = {}
        for depth in {own.layers * third // 3 - 1 for third in (1, 2, 3)} - {-1}:
            encoder.layers[depth].register_forward_hook(lambda _, __, out, at=depth: self._states.update({at: out}))

    @torch.no_grad()
    def teach(self, inputs: Tensors, labels: Targets) -> tuple[Tensors, Targets]:
        """The batch with some tokens swapped, and the mentor's best spans for it ahead of the labels."""
        settings, allowed = self._settings, labels.allowed[..., : self._widest]
        if settings.mentor_noise:
            inputs = inputs | {"token_ids": self._swapped(inputs["token_ids"])}
        _, tokens, width = allowed.shape
        encoded = self._model.encode(inputs, None, self._bf16)
        table, no_answer = self._model.objective(encoded, width)
        rows = inputs["passage_starts"][:, None] + torch.arange(tokens, device=table.device)
        table = table.gather(1, rows.clamp(max=table.shape[1] - 1)[..., None].expand(-1, -1, width))
        scores, places = table.masked_fill(~allowed, IMPOSSIBLE).flatten(1).topk(min(_SPANS, tokens * width), dim=1)
        no_answer = no_answer.reshape(len(scores), -1).logsumexp(dim=1)
        if not self._abstains:  # then the label says whether there is an answer
            no_answer = torch.where(labels.no_answer > 0.5, -IMPOSSIBLE, IMPOSSIBLE)
        shares = (torch.cat([scores, no_answer[:, None]], dim=1) / settings.teacher_temperature).softmax(dim=1)[:, :-1]
        starts = places // width
        return inputs, Targets(
            torch.cat([starts, labels.starts], dim=1),
            torch.cat([starts + places % width + 1, labels.ends], dim=1),
            torch.cat([shares * settings.teacher_weight, labels.weights * (1 - settings.teacher_weight)], dim=1),
            allowed,
            labels.near_miss,
            dict(self._states),
        )

    def _swapped(self, ids: Tensor) -> Tensor:
        """A token changes alike in a question and its passage. Those in most rows, the special ones too, stay."""
        batch, vocabulary = len(ids), len(self._embeddings)
        rates = 2 * self._settings.mentor_noise * torch.rand(batch, 1, device=ids.device)
        draws = torch.rand(batch, vocabulary, device=ids.device).gather(1, ids)
        choices = (draws / rates * _NEIGHBOURS).clamp(max=_NEIGHBOURS - 1).long()
        rare = torch.bincount(ids.flatten(), minlength=vocabulary)[ids] < batch / 2
        return torch.where(rare & (draws < rates), self._neighbours[ids, choices], ids)

    @cached_property
    def _neighbours(self) -> Tensor:
        directions = functional.normalize(self._embeddings - self._embeddings.mean(dim=0))
        nearest = [(part @ directions.T).topk(_NEIGHBOURS + 1).indices for part in directions.split(_ROWS_AT_A_TIME)]
        return torch.cat(nearest)[:, 1:]
