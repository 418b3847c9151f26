"""The files of a Hugging Face checkpoint, fetched and checked before transformers sees them.

transformers is only ever given a folder. Given the name of a repository with no safetensors weights, it would ask the
Hub to convert them, which opens a pull request on that repository.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from rasor._errors import RasorError
from rasor._runtime.hub import SAVED_LOGIN, HubAccess, hub_folder, split_revision
from rasor._text.files import read_json

_CONFIG = "config.json"
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
_SHARDS = "model*-of-*.safetensors"
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_TOKENIZER = (*_VOCABULARIES, "merges.txt", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")


class CheckpointFiles(NamedTuple):
    name: str  # for messages
    weights: Path
    tokenizer: Path


@dataclass(frozen=True)
class Checkpoint:
    """Each place is a folder, or a Hub name with an optional `@revision`."""

    place: Path | str
    tokenizer: Path | str | None = None  # None: its own
    access: HubAccess = SAVED_LOGIN

    @classmethod
    def named(cls, name: str) -> Self:
        """As a recipe writes it: a folder if there is one, and otherwise the Hub."""
        folder = Path(name).expanduser()
        return cls(folder if folder.is_dir() else name)

    def files(self) -> CheckpointFiles:
        weights = self._folder(self.place, _CONFIG, *_WEIGHTS, _SHARDS, *_TOKENIZER)
        if not _holds(weights, _WEIGHTS):
            raise RasorError(
                f"{self.place} has no safetensors weights, and rasor never opens .bin weights, which can run code; "
                "name a copy that has model.safetensors, or make one with transformers' save_pretrained"
            )
        tokenizer = weights if self.tokenizer is None else self._folder(self.tokenizer, _CONFIG, *_TOKENIZER)
        if not _holds(tokenizer, _VOCABULARIES):
            raise no_tokenizer(self.tokenizer or self.place)
        return CheckpointFiles(str(self.place), weights, tokenizer)

    def _folder(self, place: Path | str, *patterns: str) -> Path:
        return place.resolve() if isinstance(place, Path) else hub_folder(*split_revision(place), patterns, self.access)


def is_checkpoint(folder: Path) -> bool:
    return (folder / _CONFIG).is_file() and "model_type" in read_json(folder / _CONFIG, dict, "a model's config")


def no_tokenizer(place: Path | str) -> RasorError:
    return RasorError(
        f"{place} has no tokenizer files; save the tokenizer that the model was trained with beside its weights, "
        "or name it with pipeline(..., tokenizer=NAME)"
    )


def _holds(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(file.is_file() for pattern in patterns for file in folder.glob(pattern))
