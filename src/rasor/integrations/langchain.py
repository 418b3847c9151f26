"""For LangChain: a loader of files, a retriever over an `Index`, and a runnable that quotes the answer."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from rasor._document.document import Document as RasorDocument
from rasor._document.folders import Skipped, find_files, read_each
from rasor._document.read import read_document, require_settings
from rasor._errors import RasorError, require_count, require_extra, require_probability
from rasor._reading.answers import Answer, Hit, place_of
from rasor._reading.reader import Reader
from rasor._search.index import Index, Location
from rasor.integrations._pages import page_runs

require_extra("langchain", "langchain_core")

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, run_in_executor
from pydantic import field_validator

__all__ = ["RasorLoader", "RasorReader", "RasorRetriever"]


class RasorLoader(BaseLoader):
    """Files and folders of any kind that `rasor ask` reads. A file that cannot be read is named in a warning.

    Each file is one document. With `mode="page"`, each page is, and has its `page_number`, counted from 1.
    """

    def __init__(
        self,
        paths: Location | Iterable[Location],
        *,
        mode: Literal["single", "page"] = "single",
        encoding: str | None = None,
        ocr: bool = False,
    ) -> None:
        require_settings(encoding, ocr)
        if mode not in ("single", "page"):
            raise RasorError(f'mode is {mode!r}; give "single" or "page"')
        self._paths = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
        self._by_page, self._read = mode == "page", partial(read_document, encoding=encoding, ocr=ocr)

    def lazy_load(self) -> Iterator[Document]:
        for document in read_each(find_files(self._paths), self._read):
            if isinstance(document, Skipped):
                continue
            for page, text in page_runs(document) if self._by_page else [(None, document.text)]:
                yield Document(text, metadata={"source": document.source} | ({"page_number": page} if page else {}))


class RasorRetriever(BaseRetriever):
    """The `k` best passages of an `Index`, or of the index in a folder. `where` is as for `Index.search`."""

    index: Index | Path
    k: int = 4
    where: dict[str, Any] | None = None
    as_typed: bool = False

    @field_validator("index")
    @classmethod
    def _opened(cls, index: Index | Path) -> Index:
        return index if isinstance(index, Index) else Index.open(index)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **given: Any) -> list[Document]:
        assert isinstance(self.index, Index)
        most, where = require_count("k", given.get("k", self.k)), given.get("where", self.where)
        return list(map(_passage, self.index.search(query, most, where, as_typed=self.as_typed)))

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **given: Any) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager, **given)


def _passage(hit: Hit) -> Document:
    """The document's own metadata wins over what is said of the passage."""
    about = {"source": hit.source, "id": hit.id, "page_number": hit.page, "start_index": hit.start, "score": hit.score}
    known = {key: value for key, value in about.items() if value is not None}
    return Document(hit.text, metadata={**known, "place": place_of(hit), **(hit.metadata or {})})


class RasorReader(Runnable[Mapping[str, Any], list[Answer]]):
    """From `{"question": ..., "context": documents}` to their answers, best first. With no answer, the list is empty.

    An answer's offsets count characters of the `page_content` of `documents[answer.document]`.
    """

    def __init__(
        self,
        model: Reader | Location | None = None,
        *,
        top_k: int = 1,
        allow_no_answer: bool = True,
        min_score: float | None = None,
    ) -> None:
        most, least = require_count("top_k", top_k), require_probability("min_score", min_score)
        reader = model if isinstance(model, Reader) else Reader.load(model)
        self._answer = partial(reader.answer, top_k=most, allow_no_answer=allow_no_answer, min_score=least)

    def invoke(self, input: Mapping[str, Any], config: RunnableConfig | None = None, **_: Any) -> list[Answer]:
        return self._call_with_config(self._answers, input, config)

    def _answers(self, asked: Mapping[str, Any]) -> list[Answer]:
        question, context = _first_of(asked, "question", "input", "query"), _first_of(asked, "context", "documents")
        listed = context if isinstance(context, list | tuple) else [context]
        answers = self._answer(question, [_ours(each) if isinstance(each, Document) else each for each in listed])
        return list(map(_placed, answers))


def _first_of(asked: object, *keys: str) -> Any:
    for key in keys:
        if isinstance(asked, Mapping) and key in asked:
            return asked[key]
    raise RasorError(f'the input has no "{keys[0]}"; give a dict such as {{"question": "Who?", "context": documents}}')


def _ours(document: Document) -> RasorDocument:
    return RasorDocument(document.page_content, id=document.id, metadata=document.metadata)


def _placed(answer: Answer) -> Answer:
    about = answer.metadata or {}
    return replace(answer, source=about.get("source", answer.source), page=about.get("page_number", answer.page))
