"""Model folders: finding one by name, checking it, and writing one."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
from tokenizers import Tokenizer

from rasor._errors import RasorError, first_line
from rasor._files import replacing
from rasor._reading.baselines.parsing import ParseSplitter
from rasor._reading.config import FORMAT_VERSION, ModelConfig
from rasor._runtime.config import ParseInputs, SubwordInputs, WordInputs
from rasor._runtime.network import Network
from rasor._runtime.session import OnnxNetwork
from rasor._runtime.tokens import Splitter, SubwordSplitter, WordSplitter
from rasor._runtime.vector_tables import open_table
from rasor._runtime.word_vectors import WordVectors
from rasor._text.files import read_json

CONFIG, NETWORK, TOKENIZER, CARD = "config.json", "model.onnx", "tokenizer.json", "README.md"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: ModelConfig

    @classmethod
    def open(cls, path: Path) -> Self:
        if not (path / CONFIG).is_file():
            cure = "finish its training with --resume" if (path / "training").is_dir() else "name a model folder"
            raise RasorError(f"{path} is not a model folder: it has no {CONFIG}; {cure}")
        stored = read_json(path / CONFIG, dict, "a model's config")
        version = stored.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise RasorError(f"{path} has format {version}, and this rasor reads up to {FORMAT_VERSION}; upgrade rasor")
        try:
            config = msgspec.convert(stored, ModelConfig)
        except msgspec.ValidationError as error:
            raise RasorError(f"{path / CONFIG} is damaged ({first_line(error)}); copy the model again") from error
        for name in (NETWORK, TOKENIZER) if isinstance(config.inputs, SubwordInputs) else (NETWORK,):
            if not (path / name).is_file() or _checksum(path / name) != config.checksums.get(name):
                raise RasorError(f"{path / name} is missing or damaged; copy the model again")
        return cls(path, config)

    def splitter(self) -> Splitter:
        if isinstance(self.config.inputs, WordInputs):
            return WordSplitter(WordVectors(open_table(self.config.inputs)))
        if isinstance(self.config.inputs, ParseInputs):
            return ParseSplitter(self.config.inputs.name, self.config.inputs.version)
        return SubwordSplitter(Tokenizer.from_file(str(self.path / TOKENIZER)))

    def network(self, threads: int | None = None, use_cuda: bool = True) -> Network:
        return OnnxNetwork(self.path / NETWORK, self.config.precision, threads, use_cuda)


def write_folder(path: Path, config: ModelConfig, network: bytes, splitter: Splitter, card: str) -> None:
    """The config goes last and holds the other files' checksums, so a half-written folder never opens."""
    files = {NETWORK: network}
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
