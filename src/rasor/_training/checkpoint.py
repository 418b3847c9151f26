"""A run's whole state in one safetensors file, replaced atomically."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import safetensors
import safetensors.torch
import torch
from torch import nn

from rasor._errors import RasorError, first_line
from rasor._files import replacing

CHECKPOINT, CHECKPOINT_VERSION = "checkpoint.safetensors", 1


class Validation(msgspec.Struct):
    step: int
    exact_match: float
    f1: float
    by_source: dict[str, float] = {}  # the F1 of each, if there are several


class Record(msgspec.Struct):
    format_version: int = CHECKPOINT_VERSION
    step: int = 0
    validations: list[Validation] = []


@dataclass
class RunState:
    model: nn.Module
    optimizer: torch.optim.Optimizer
    average: nn.Module  # the weights that are validated; `model` itself if they are not averaged
    best: dict[str, torch.Tensor] = field(default_factory=dict)
    record: Record = field(default_factory=Record)

    def save(self, path: Path) -> None:
        groups = {"model": self.model.state_dict(), "best": self.best}
        if self.average is not self.model:
            groups["average"] = self.average.state_dict()
        for name, parameter in self.model.named_parameters():
            groups[f"optimizer/{name}"] = self.optimizer.state.get(parameter, {})
        tensors = {f"{group}/{name}": value for group, part in groups.items() for name, value in part.items()}
        with replacing(path) as scratch:
            safetensors.torch.save_file(tensors, scratch, {"record": msgspec.json.encode(self.record).decode()})

    def restore(self, path: Path) -> None:
        try:
            self._restore(path)
        except RasorError:
            raise
        except (safetensors.SafetensorError, msgspec.DecodeError, KeyError, TypeError, RuntimeError) as error:
            raise RasorError(f"{path} is damaged ({first_line(error)}); delete it to start the run again") from error

    def _restore(self, path: Path) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {}
        with safetensors.safe_open(path, "pt") as stored:
            record = msgspec.json.decode(stored.metadata()["record"])
            if record["format_version"] > CHECKPOINT_VERSION:
                raise RasorError(f"{path} was written by a newer rasor; upgrade to resume it")
            for key in stored.keys():  # noqa: SIM118
                group, _, name = key.rpartition("/")
                groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        self.record = msgspec.convert(record, Record)
        self.model.load_state_dict(groups["model"])
        self.average.load_state_dict(groups.get("average", groups["model"]))
        self.best = groups.get("best", {})
        names = {parameter: name for name, parameter in self.model.named_parameters()}
        ordered = [names[parameter] for group in self.optimizer.param_groups for parameter in group["params"]]
        moments = {index: groups.get(f"optimizer/{name}", {}) for index, name in enumerate(ordered)}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
