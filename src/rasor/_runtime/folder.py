"""Model folders: checking one, opening its network, and writing one."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

import msgspec
from tokenizers import Tokenizer

from rasor._errors import RasorError, first_line
from rasor._files import replacing
from rasor._runtime.config import FolderConfig, SubwordInputs
from rasor._runtime.network import Network
from rasor._runtime.session import OnnxNetwork
from rasor._runtime.tokens import Splitter, SubwordSplitter, has_vocabulary
from rasor._text.files import read_json

CONFIG, NETWORK, TOKENIZER, CARD = "config.json", "model.onnx", "tokenizer.json", "README.md"

Config = TypeVar("Config", bound=FolderConfig)


@dataclass(frozen=True)
class Folder(Generic[Config]):
    """A folder whose files match their checksums. Each task has a subclass that sets the three class variables."""

    config_type: ClassVar[type]
    newest_format: ClassVar[int]
    outputs: ClassVar[tuple[str, ...]]  # of the graph, in the order that the task takes them

    path: Path
    config: Config

    @classmethod
    def open(cls, path: Path) -> Self:
        folder = cls(path, cls._read_config(path))
        subwords = isinstance(folder.config.inputs, SubwordInputs)
        own_files = [NETWORK, TOKENIZER] if subwords else [NETWORK]
        for name in (*own_files, *folder.more_files()):
            if not (path / name).is_file() or _checksum(path / name) != folder.config.checksums.get(name):
                raise RasorError(f"{path / name} is missing or damaged; copy the model again")
        if subwords and not has_vocabulary(folder.tokenizer):
            raise RasorError(f"{path} was made from a checkpoint with no tokenizer; add one and make it again")
        return folder

    @classmethod
    def _read_config(cls, path: Path) -> Config:
        if not (path / CONFIG).is_file():
            cure = "finish its training with --resume" if (path / "training").is_dir() else "name a model folder"
            raise RasorError(f"{path} is not a model folder: it has no {CONFIG}; {cure}")
        stored = read_json(path / CONFIG, dict, "a model's config")
        version, newest = stored.get("format_version"), cls.newest_format
        if isinstance(version, int) and version > newest:
            raise RasorError(f"{path} has format {version}, and this rasor reads up to {newest}; upgrade rasor")
        try:
            return msgspec.convert(stored, cls.config_type)
        except msgspec.ValidationError as error:
            raise RasorError(f"{path / CONFIG} is damaged ({first_line(error)}); copy the model again") from error

    def more_files(self) -> list[str]:
        return []

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Only a model that reads subwords has one."""
        return Tokenizer.from_file(str(self.path / TOKENIZER))

    def network(self, threads: int | None = None, use_cuda: bool = True) -> Network:
        return OnnxNetwork(self.path / NETWORK, self.outputs, self.config.precision, threads, use_cuda)


def write_folder(
    path: Path,
    config: FolderConfig,
    network: bytes,
    splitter: Splitter | None,
    card: str,
    more_files: Mapping[str, bytes] = {},
) -> None:
    """The config goes last and holds the other files' checksums, so a half-written folder never opens."""
    files = {NETWORK: network, **more_files}
    if isinstance(splitter, SubwordSplitter):
        files[TOKENIZER] = splitter.tokenizer.to_str().encode()
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    described = msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(config, checksums=checksums)))
    path.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {CARD: card.encode(), CONFIG: described + b"\n"}).items():
        with replacing(path / name) as scratch:
            scratch.write_bytes(content)


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
