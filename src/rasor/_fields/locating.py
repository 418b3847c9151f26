"""Which document a table's `source` cell means. It may be relative, or a bare name, and the file may have moved."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from rasor._data import extracted
from rasor._fields.reading import Input, identity, name_of


class Locator:
    """A source is looked for in each of `folders`, and then by its name among the `known` documents."""

    def __init__(self, known: Iterable[Input], folders: Sequence[Path] = ()) -> None:
        self._folders = folders
        self._exact: dict[str, Input] = {}
        self._by_name: dict[str, list[Input]] = defaultdict(list)
        for each in known:
            self._exact.setdefault(name_of(each), each)
            name = _parts(name_of(each))[-1]
            for spelling in {name, PurePosixPath(name).stem}:
                self._by_name[spelling].append(each)

    def find(self, sources: Iterable[str]) -> dict[str, Input | str]:
        """For each source its document, or else why there is none."""
        exact = {source: self._at(source) for source in sources}
        # A file that one row names in full is not another row's, however alike their names are.
        taken = {identity(each) for each in exact.values() if each}
        alike = {source: self._alike(source, taken) for source, each in exact.items() if not each}
        claims = Counter(identity(each[0]) for each in alike.values() if len(each) == 1)
        found: dict[str, Input | str] = {source: each for source, each in exact.items() if each}
        for source, documents in alike.items():
            if len(documents) > 1:
                found[source] = f"{source} may be {' or '.join(map(name_of, documents[:3]))}; write more of its path"
            elif documents and claims[identity(documents[0])] == 1:
                found[source] = documents[0]
            else:
                found[source] = f"cannot find {source[:300]}; correct its path, or give its folder among the documents"
        return found

    def _at(self, source: str) -> Input | None:
        known = self._exact.get(source)
        is_on_disk = known is None or isinstance(known, Path)
        return (extracted.find_source(source, self._folders) if is_on_disk else None) or known

    def _alike(self, source: str, taken: set[str]) -> list[Input]:
        """Those with its name, and with the most of its folders."""
        wanted = _parts(extracted.spellings(source)[-1])
        named = [each for each in self._by_name.get(wanted[-1], ()) if identity(each) not in taken]
        for count in range(2, len(wanted) + 1):
            closer = [each for each in named if _parts(name_of(each))[-count:-1] == wanted[-count:-1]]
            if not closer:
                break
            named = closer
        return named


def _parts(path: str) -> list[str]:
    """Windows and macOS spell one name with other slashes, letter cases and accents."""
    return [part.strip() for part in unicodedata.normalize("NFC", path).casefold().replace("\\", "/").split("/")]
