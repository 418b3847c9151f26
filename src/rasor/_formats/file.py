"""What an extractor is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rasor._errors import RasorError, warn_user
from rasor._text.decoding import decode
from rasor._text.files import MAX_FILE_BYTES, require_within_limit


def some_of(names: Sequence[str], most: int = 5) -> str:
    """A list that fits in a message."""
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


@dataclass(frozen=True)
class File:
    content: bytes  # not gzipped
    name: str  # for messages, and for its ending; nothing is opened by it
    encoding: str | None = None
    ocr: bool = False
    warn: Callable[[str], None] = warn_user
    limit: int = MAX_FILE_BYTES  # of what a compressed format may unpack to
    depth: int = 0  # how many messages hold it, one within another
    guesses: list[str] = field(default_factory=list)  # the encodings that `text` guessed, in the files inside it too

    def warn_of_objects(self) -> None:
        self.warn(f"{self.name} has embedded objects, such as sheets or old equations, which are not read")

    def text(self) -> str:
        require_within_limit(len(self.content), self.name)
        text, guess = decode(self.content, self.name, self.encoding)
        if guess:
            self.guesses.append(guess)
        if "\0" in text:
            raise RasorError(
                f"{self.name} is binary, or not {self.encoding or 'UTF-8'}; if it is text, name its --encoding"
            )
        return text
