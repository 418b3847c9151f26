"""The streams of an OLE file, the container of XLS workbooks and Outlook messages."""

import io
from typing import Any

SIGNATURE = b"\xd0\xcf\x11\xe0"  # what Office saved before 2007, and still saves under a password
LOCKED_PART = "EncryptedPackage".encode("utf-16-le")


class Streams:
    """In a damaged file, sectors may form a loop or be shared, so a stream's size is checked before it is read.

    Damage raises many kinds of exception, which the caller puts in its own words.
    """

    def __init__(self, content: bytes) -> None:
        from olefile import OleFileIO

        self._ole, self._left = OleFileIO(io.BytesIO(content)), 4 * len(content)  # some are read twice
        self.root = self._ole.root
        if max(self.root.size, self._ole.num_mini_fat_sectors * self._ole.sectorsize) > len(content):
            raise ValueError("the store of small streams is larger than the file")

    def read(self, entry: Any) -> bytes:
        """`entry` is one of the `kids` of `root`, or of theirs."""
        self._left -= entry.size
        if self._left < 0:
            raise ValueError("the streams are larger than the file")
        # `openstream` would search every folder on the way, which is quadratic in a message's recipients.
        return self._ole._open(entry.isectStart, entry.size).read()
