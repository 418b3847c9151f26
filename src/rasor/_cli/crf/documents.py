"""`rasor crf tag` on the files that `rasor ask` reads."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from rasor._cli.crf.options import Format
from rasor._cli.crf.printing import print_entity
from rasor._document.document import Document
from rasor._document.folders import find_files, read_each
from rasor._document.read import read_document, require_settings
from rasor._formats.formats import is_rich_document
from rasor._progress import Progress
from rasor._tagging.entities import entities_of
from rasor._tagging.labeller import Labeller
from rasor._tagging.reports import Report
from rasor.crf._corpora.folder import FOLDER_FILES


def holds_documents(data: Path, data_format: Format) -> bool:
    """Plain text and CSV may be sequences or columns, so those are documents only if the user says so."""
    if data_format is not Format.auto:
        return data_format is Format.document
    return not (data / FOLDER_FILES[0]).exists() if data.is_dir() else is_rich_document(data)


def tag_documents(labeller: Labeller, data: Path, encoding: str | None, ocr: bool, as_json: bool) -> None:
    require_settings(encoding, ocr)
    labeller._require_words_alone()
    read = read_each(find_files([data]), lambda path: read_document(path, encoding=encoding, ocr=ocr))
    reports = (_report(labeller, document) for document in read if isinstance(document, Document))
    if as_json:
        print(json.dumps(list(reports)))
        return
    for report in reports:
        for entity in report["entities"]:
            print_entity(report["source"] + (f", page {entity['page']}" if entity["page"] else ""), entity)


def _report(labeller: Labeller, document: Document) -> Report:
    return {"source": document.source, "text": document.text, "entities": list(_entities(labeller, document))}


def _entities(labeller: Labeller, document: Document) -> Iterator[Report]:
    with Progress("characters", len(document.text)) as bar:
        [entities] = entities_of(labeller, [document.text], bar.advance)
    for entity in entities:
        turns = bisect_right(document._pages, entity.start, key=lambda turn: turn[0])
        yield asdict(entity) | {"page": (document._pages[turns - 1][1] or None) if turns else None}
