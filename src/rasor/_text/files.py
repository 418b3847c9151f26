"""Reading a user's text and JSON files, plain or gzipped, within a size limit."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from rasor._errors import RasorError, first_line, warn_user
from rasor._text.decoding import BYTES_TO_GUESS_BY, UTF16_MARKS, decode, guess_encoding, is_utf8

MAX_FILE_BYTES = 512 * 2**20
_BLOCK_BYTES = 2**20
_JSON_FAULT = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_suffix(path: Path) -> str:
    """`.csv` for both `a.csv` and `a.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def require_within_limit(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise RasorError(f"{name} holds more than {MAX_FILE_BYTES // 2**20} MiB; split it into smaller files")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked. A failure to open or read it becomes one line."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
            yield stream  # type: ignore[misc]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RasorError(f"{path} is not a whole gzip file ({first_line(error)}); get it again") from error
    except OSError as error:
        raise RasorError(f"cannot read {path}: {error.strerror or first_line(error)}; check the path") from error


def require_small_enough(path: Path) -> None:
    """Refuse a file past the limit before any of it is parsed, and without holding it."""
    if not path.is_file():
        return
    require_within_limit(path.stat().st_size, str(path))
    if is_gzipped(path):
        with open_bytes(path) as stream:
            while stream.read(_BLOCK_BYTES):
                require_within_limit(stream.tell(), str(path))


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, one at a time, with their ends as they are stored."""
    with open_bytes(path) as stream:
        # Latin-1 only finds the ends, and keeps each line's bytes. UTF-16 cannot be cut before decoding.
        is_wide = stream.peek(2).startswith(UTF16_MARKS)  # type: ignore[attr-defined]
        with io.TextIOWrapper(stream, "utf-16" if is_wide else "latin-1", newline="") as text:
            lines = _limited_lines(text, path)
            yield from lines if is_wide else _decoded_lines((line.encode("latin-1") for line in lines), path)


def _limited_lines(text: IO[str], path: Path) -> Iterator[str]:
    try:
        while line := text.readline(MAX_FILE_BYTES + 1):
            require_within_limit(len(line), f"a line of {path}")
            yield line
    except UnicodeDecodeError as error:
        raise RasorError(f"{path} is not UTF-16 text; save it as UTF-8") from error


def _decoded_lines(lines: Iterator[bytes], path: Path) -> Iterator[str]:
    """A file that was added to may mix UTF-8 with one other encoding. That is guessed once, from the next lines too."""
    guess, ahead = None, deque[bytes]()
    while line := ahead.popleft() if ahead else next(lines, b""):
        if is_utf8(line):
            yield line.decode().removeprefix("\ufeff")
            continue
        if guess is None:
            size = 0
            while size < BYTES_TO_GUESS_BY and (later := next(lines, b"")):
                ahead.append(later)
                size += len(later)
            if not (guess := guess_encoding(b"".join(each for each in (line, *ahead) if not is_utf8(each)))):
                raise RasorError(f"{path} is binary, or not UTF-8 text; if it is text, save it as UTF-8")
            if guess != "cp1252":
                warn_user(f"{path} is not valid UTF-8, and is read as {guess}; if letters are wrong, save it as UTF-8")
        yield line.decode(guess, "replace").removeprefix("\ufeff")


def read_text(path: Path, *, encoding: str | None = None) -> str:
    with open_bytes(path) as stream:
        return read_stream(stream, str(path), encoding=encoding)


def read_stream(stream: IO[bytes], name: str, *, encoding: str | None = None) -> str:
    content = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        content.write(block)
        require_within_limit(content.tell(), name)
    return decode(content.getvalue(), name, encoding).text


def json_fault(text: str, name: object, line: int = 1) -> str | None:
    """A whole message, with the line and the cause; None if the text is JSON. It starts at this `line` of its file."""
    content = text.encode(errors="replace")
    try:
        msgspec.json.decode(content, type=msgspec.Raw)
    except msgspec.DecodeError as error:
        fault = _JSON_FAULT.fullmatch(str(error))
        if not text.strip():
            return f"{name} is empty; give a file that holds JSON"
        if not fault or int(fault[2]) >= len(content):
            line += content.rstrip().count(b"\n")
            return f"{name} is not valid JSON (line {line}: it is truncated); give the whole file"
        at = int(fault[2])
        line += content.count(b"\n", 0, at)
        near = " ".join(content[max(at - 15, 0) : at + 15].decode(errors="ignore").split())
        return f"{name} is not valid JSON (line {line}: {fault[1]}, near `{near}`); mend it there"
    except RecursionError:
        pass
    return None


def read_json(path: Path, shape: Any, description: str) -> Any:
    """Parse a JSON file as the type `shape`. `description` says in an error what the file should be."""
    text = read_text(path)
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.DecodeError as error:
        raise RasorError(json_fault(text, path) or f"{path} is not {description}: {first_line(error)}") from error
    except RecursionError as error:
        raise RasorError(f"{path} is nested too deeply; it should be {description}") from error
