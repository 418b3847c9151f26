"""The three sources of frozen word vectors. Each gives a word's raw vector, or None for an unknown word."""

import gzip
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import safetensors
from tokenizers import Tokenizer

from rasor._errors import RasorError, first_line, require_extra
from rasor._files import cache_folder, replacing
from rasor._runtime.config import WordInputs
from rasor._runtime.hub import hub_file, split_revision

_EMBEDDING_NAMES = ("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "shared.weight", "embeddings")


@dataclass(frozen=True)
class VectorTable:
    rows: np.ndarray
    look_up: Callable[[str], np.ndarray | None]


def pin_vectors(spec: str) -> WordInputs:
    """Turn a recipe's `vectors` into a record of exactly which vectors they are."""
    source, _, name = spec.partition(":")
    if source == "hf":
        if Path(name).is_dir():
            return WordInputs("hf", str(Path(name).resolve()), _sha256(hub_file(name, "model.safetensors")))
        name, revision = split_revision(name)
        return WordInputs("hf", name, hub_file(name, "model.safetensors", revision).parent.name)
    if source == "spacy":
        return WordInputs("spacy", name, _spacy_pipeline(name).meta["version"])
    path = Path(name if source == "file" else spec).resolve()
    return WordInputs("file", str(path), _sha256(path))


def open_table(inputs: WordInputs) -> VectorTable:
    return {"hf": _subword_table, "spacy": _spacy_table, "file": _text_file_table}[inputs.source](inputs)


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise RasorError(
            f"cannot read the word vectors {path}: {error.strerror}; "
            "vectors are a GloVe or word2vec text file, hf:OWNER/NAME or spacy:NAME"
        ) from error


def _require_version(inputs: WordInputs, found: str) -> None:
    if found != inputs.version:
        raise RasorError(
            f"the word vectors {inputs.name} are not those that the model was trained with "
            f"({found[:12]}, not {inputs.version[:12]}); restore them"
        )


def _subword_table(inputs: WordInputs) -> VectorTable:
    weights = hub_file(inputs.name, "model.safetensors", inputs.version)
    if Path(inputs.name).is_dir():
        _require_version(inputs, _sha256(weights))
    tokenizer = Tokenizer.from_file(str(hub_file(inputs.name, "tokenizer.json", inputs.version)))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    with safetensors.safe_open(weights, "numpy") as tensors:
        name = next((key for key in tensors.keys() if key.endswith(_EMBEDDING_NAMES)), None)  # noqa: SIM118
        if name is None:
            raise RasorError(f"{inputs.name} has no table of token embeddings; name a text model")
        rows = tensors.get_tensor(name).astype(np.float32, copy=False)
    unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")

    def look_up(word: str) -> np.ndarray | None:
        pieces = tokenizer.encode(word, add_special_tokens=False).ids
        return rows[pieces].mean(axis=0) if pieces and unknown not in pieces else None

    return VectorTable(rows, look_up)


def _by_spelling(rows: np.ndarray, row_of: Callable[[str], int]) -> VectorTable:
    def look_up(word: str) -> np.ndarray | None:
        for form in (word, word.capitalize(), word.lower(), word.upper()):
            if (row := row_of(form)) >= 0:
                return rows[row]
        return None

    return VectorTable(rows, look_up)


def _spacy_pipeline(name: str):  # type: ignore[no-untyped-def]  # spaCy is optional
    require_extra("spacy", "spacy")
    import spacy

    try:
        return spacy.load(name, exclude=["tok2vec", "tagger", "parser", "senter", "ner", "lemmatizer"])
    except OSError as error:
        raise RasorError(f"cannot load the spaCy pipeline {name}; run `python -m spacy download {name}`") from error


def _spacy_table(inputs: WordInputs) -> VectorTable:
    pipeline = _spacy_pipeline(inputs.name)
    _require_version(inputs, pipeline.meta["version"])
    vectors = pipeline.vocab.vectors
    if not vectors.n_keys > 0:
        raise RasorError(f"the spaCy pipeline {inputs.name} has no word vectors; name an _md or _lg one")
    return _by_spelling(np.asarray(vectors.data), lambda word: vectors.find(key=word))


def _text_file_table(inputs: WordInputs) -> VectorTable:
    """Parsing gigabytes of text takes minutes, so it is done once, into a file that is mapped."""
    folder = cache_folder() / "vectors-1" / inputs.version
    if not (folder / "words.json").exists():
        _require_version(inputs, _sha256(Path(inputs.name)))
        folder.mkdir(parents=True, exist_ok=True)
        from rasor._progress import track  # Rich is slow to import, and this runs once

        words = []
        with replacing(folder / "rows.float32") as scratch, scratch.open("wb") as out:
            for word, vector in track(_text_rows(Path(inputs.name)), "word vectors", None):
                words.append(word)
                out.write(vector.tobytes())
        if not words:
            raise RasorError(f"{inputs.name} holds no word vectors; give a GloVe or word2vec text file")
        with replacing(folder / "words.json") as scratch:
            scratch.write_bytes(msgspec.json.encode(words))
    words = msgspec.json.decode((folder / "words.json").read_bytes())
    rows = np.memmap(folder / "rows.float32", dtype=np.float32, mode="r").reshape(len(words), -1)
    first_row = {word: row for row, word in reversed(list(enumerate(words)))}
    return _by_spelling(rows, lambda word: first_row.get(word, -1))


def _text_rows(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    width = number = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):  # noqa: B007  # named in the error
                line = line.replace("\t", " ").rstrip(" \n")
                if not line:
                    continue
                if not width:
                    fields = line.split(" ")
                    is_word2vec_header = len(fields) == 2 and all(field.isdigit() for field in fields)
                    width = int(fields[1]) if is_word2vec_header else len(fields) - 1
                    if is_word2vec_header:
                        continue
                # From the right: some of GloVe 840B's tokens contain spaces.
                word, *values = line.rsplit(" ", width)
                vector = np.array(values, dtype=np.float32)
                if not values or len(values) != width or not np.isfinite(vector).all():
                    raise ValueError(f"expected a word and {width or 'some'} finite numbers")
                yield word, vector
    except (ValueError, OSError, EOFError) as error:
        raise RasorError(
            f"{path}, line {number or 1}: {first_line(error)}; give a GloVe or word2vec text file in UTF-8"
        ) from error
