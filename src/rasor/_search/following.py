"""An index as a long-running server uses it."""

import threading

from rasor._document.document import Document
from rasor._document.passages import joined
from rasor._errors import RasorError
from rasor._search.index import Index
from rasor._search.store import Store


class FollowedIndex:
    """A request keeps the store that it began with, which closes when the last such request lets go of it."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock = index, threading.Lock()

    def store(self) -> Store:
        with self._lock:
            self._index = self._index._latest()
            return self._index._store


def stored_document(store: Store, number: int) -> Document:
    """An index leaves out the stretches that have no words. Their offsets are kept, but their lines are not."""
    if number >= store.documents:
        raise RasorError(f"the index has no document {number}; if it was rebuilt, ask again")
    parts = list(joined(store.passages_of(number)))
    ends = [0, *(part.end for part in parts)]
    text = "".join("\n" * (part.start - end) + part.text for part, end in zip(parts, ends, strict=False))
    blocks, pages = (tuple(each for part in parts for each in getattr(part, name)) for name in ("blocks", "pages"))
    _, source, given_id, metadata = store.origin(number)
    has_its_lines = len(parts) == 1 and parts[0].line == 1 and not parts[0].start
    return Document(
        text, source, id=given_id, metadata=metadata, _blocks=blocks, _pages=pages, _is_the_file=has_its_lines
    )
