"""What an extractor is given."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from rasor._errors import RasorError, RasorWarning
from rasor._text.files import MAX_FILE_BYTES, read_stream


def warn(message: str) -> None:
    warnings.warn(message, RasorWarning, stacklevel=4)


@dataclass(frozen=True)
class File:
    content: bytes  # not gzipped
    name: str  # for messages, and for its ending; nothing is opened by it
    encoding: str | None = None
    ocr: bool = False
    warn: Callable[[str], None] = warn
    limit: int = MAX_FILE_BYTES  # of what a compressed format may unpack to

    def text(self) -> str:
        try:
            return read_stream(io.BytesIO(self.content), self.name, encoding=self.encoding)
        except RasorError as error:
            if isinstance(error.__cause__, UnicodeError) and "--encoding" not in str(error):
                raise RasorError(f"{error}, or name its --encoding") from error
            raise
