import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath
from unittest.mock import Mock, patch

import filelock
import pytest
from document_files import FERRY, MANUAL, NO_ANSWER, column, filler, write_pdf, write_text

from rasor import Index, RasorError, RasorWarning, Reader, read_document
from rasor._document.document import Document
from rasor._document.passages import cut_passages
from rasor._reading.decision import decide
from rasor._search import building, index_files
from rasor._search.bm25 import WEIGHT, bm25_scores
from rasor._search.collection import Collection, Options
from rasor._search.retrieval import retrieve
from rasor._search.store import Entry, Store, read_only_address

FILE = "rasor-index.sqlite"


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.fixture
def docs(tmp_path):
    write_text(tmp_path / "docs" / "ferry.txt", f"{filler(3)}🚀 It is cold.\r\n{FERRY[1]}")
    write_pdf(tmp_path / "docs" / "manual.pdf", column("The cover is blue."), column(MANUAL[1]))
    return tmp_path / "docs"


@pytest.fixture
def out(tmp_path, docs):
    Index.build([docs], tmp_path / "index")
    return tmp_path / "index"


def store_of(*texts):
    return Store.in_memory(Entry(None, cut_passages(Document(text))) for text in texts)


def retrieve_and_read(store, question, reader, options):
    """With retrieval, however few the passages."""
    search = reader._search(options.top_k, None, overlap=False)
    return next(reader._find([(question, retrieve(store, question))], search, options.allow_no_answer))


def test_answers_point_into_their_files_from_any_folder(reader, docs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Index.build("docs", "what? #1")
    monkeypatch.chdir(docs)
    index = Index.open(tmp_path / "what? #1")
    [ferry], [manual] = index.ask(FERRY[0], reader=reader), index.ask(MANUAL[0])
    assert (ferry.text, ferry.source, ferry.page, ferry.line) == ("Oslo", str(docs / "ferry.txt"), None, 8)
    assert (manual.text, manual.source, manual.page, manual.line) == ("Mara", str(docs / "manual.pdf"), 2, None)
    for answer in index.ask(FERRY[0], reader, top_k=20, passages=9):
        assert read_document(answer.source).text[answer.start : answer.end] == answer.text


def test_bm25_against_its_formula():
    texts = ["cat cat dog", "dog fox owl elk", "owl", "elk fox"]

    def weight(term, words):
        having = sum(term in text.split() for text in texts)
        saturated = words.count(term) / (words.count(term) + 0.9 * (0.6 + 0.4 * len(words) / 2.5))
        return math.log(1 + (4 - having + 0.5) / (having + 0.5)) * saturated

    store, question = store_of(*texts), "Which cats and dogs?"
    expected = [weight("cat", text.split()) + weight("dog", text.split()) for text in texts]
    assert bm25_scores(store, question) == pytest.approx(expected)
    assert [each.origin.number for each in retrieve(store, question, 3)] == [0, 1, 2]


@pytest.mark.parametrize("model", ["fast", "tiny"])
def test_scores_are_the_readers_with_bm25_as_a_prior(reader, request, model):
    reader = reader if model == "fast" else Reader.load(request.getfixturevalue("tiny_model"))
    texts = ["Tom wrote a book.", MANUAL[1], "Blue."]
    matches = bm25_scores(store_of(*texts), MANUAL[0]).tolist()
    priors = [math.exp(WEIGHT * (match - max(matches))) for match in matches]
    plain = reader.answer(MANUAL[0], texts, top_k=999, overlap=True)
    weighted = {(each.document, each.start, each.end): each.score * priors[each.document] for each in plain}
    totals = [sum(weighted.values())] * len(texts)
    if reader._scorer.config.abstention:  # each document has a softmax of its own, and its near miss has its prior too
        alone = decide(reader._scorer, [(MANUAL[0], [text]) for text in texts], reader._search(1, None, False))
        config = reader._scorer.config
        elsewhere = config.abstention.threshold / config.temperature
        unweighted = [math.exp(elsewhere - each.of_each_document()[0].log_total) for each in alone]
        totals = [prior * (1 - rest) + rest for prior, rest in zip(priors, unweighted, strict=True)]

    def share(answer, document, start, end):
        common = len(set(range(start, end)) & set(range(answer.start, answer.end))) * (document == answer.document)
        likeness = 2 * common / (end - start + len(answer.text))
        return likeness if reader._scorer.config.pools_wordings else likeness == 1

    answers = [found.answer for found in retrieve_and_read(store_of(*texts), MANUAL[0], reader, Options(top_k=6))]
    assert [each.score for each in answers] == sorted((each.score for each in answers), reverse=True)
    assert weighted[answers[0].document, answers[0].start, answers[0].end] == max(weighted.values())
    rivals = [0, 1, 2] if reader._scorer.config.abstention else [0, 0, 0]
    left, most, pooled = weighted, [1.0] * len(texts), set(weighted)
    if reader._scorer.config.pools_copies:  # only each window's 20 best, within e^12 of its document's best
        windows = [[place for place in weighted if place[0] == number][:20] for number in range(len(texts))]
        pooled = {place for own in windows for place in own if weighted[place] >= weighted[own[0]] * math.exp(-12)}
    for answer in answers:
        chosen, group = (answer.document, answer.start, answer.end), rivals[answer.document]
        support = [place for place in left if place in pooled] if chosen in pooled else [chosen]
        most[group] = min(most[group], sum(left[place] * share(answer, *place) for place in support) / totals[group])
        assert answer.score == pytest.approx(most[group], rel=1e-3)
        left = {place: weight for place, weight in left.items() if not share(answer, *place)}


@pytest.mark.parametrize("texts", [("Blue.", MANUAL[1]), (MANUAL[1], "Blue.")])
def test_a_short_passage_does_not_outrank_the_answer(reader, texts):
    assert retrieve_and_read(store_of(*texts), MANUAL[0], reader, Options())[0].answer.text == "Mara"


@pytest.mark.parametrize(("paragraphs", "flags"), [(3, []), (20, ["--passages", 99])])
def test_an_index_that_keeps_every_passage_changes_no_answer(rasor, docs, tmp_path, paragraphs, flags):
    write_text(docs / "more.txt", f" \n{filler(paragraphs)}A ferry leaves for Lima.\n\n\n")
    write_text(docs / "notes.jsonl", '"The ferry is red."\n\n"It leaves from Perth."\n')
    rasor("index", docs, "--out", tmp_path / "index")
    for question in (FERRY[0], MANUAL[0]):
        flagged = ("--json", "--top-k", 5, *flags)
        assert len(json.loads(plain := rasor("ask", question, docs, *flagged).out)) == 5
        assert rasor("ask", question, "--index", tmp_path / "index", *flagged).out == plain


def test_a_lone_word_on_the_page_before_is_not_part_of_the_answer(reader, tmp_path):
    manual = write_pdf(tmp_path / "manual.pdf", column("Blue."), column(MANUAL[1]))
    write_text(tmp_path / "more.txt", filler(20))
    index = Index.build([manual, tmp_path / "more.txt"], tmp_path / "index")
    assert [answer.text for answer in index.ask(MANUAL[0], reader, allow_no_answer=True, passages=99)] == ["Mara"]


def test_files_whose_names_say_nothing_are_read_as_a_reader_reads_them(reader, docs, out):
    question, documents = "Which colour is the cover?", [read_document(file) for file in sorted(docs.iterdir())]
    assert Index.open(out).ask(question, reader, top_k=4) == reader.answer(question, documents, top_k=4)


def test_top_k_abstention_and_threads(reader, out):
    index = Index.open(out)
    assert index.ask(FERRY[0], reader, top_k=3) == index.ask(FERRY[0], reader, top_k=5)[:3]
    assert index.ask(NO_ANSWER, reader, allow_no_answer=True) == []
    assert index.ask(NO_ANSWER, reader)[0].score < 0.1
    serial = index.ask(FERRY[0], reader, allow_no_answer=True, passages=1)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: index.ask(FERRY[0], reader, passages=1), range(8))) == [serial] * 8


def test_a_repeated_answer_does_not_cause_abstention(reader):
    assert retrieve_and_read(store_of(*[FERRY[1]] * 50), FERRY[0], reader, Options(1, True))[0].answer.text == "Oslo"


def test_a_file_is_also_found_by_its_name(reader, tmp_path):
    for name, rent in [("acme", 900), ("borg", 700)]:
        write_text(tmp_path / f"{name}-lease.txt", f"The rent is {rent} euros.")
    index = Index.build(tmp_path, tmp_path)
    for passages in (1, None):
        assert "700" in index.ask("What is the rent in the Borg lease?", reader, passages=passages)[0].text


def test_a_rerun_extracts_only_what_changed_and_equals_a_fresh_build(reader, docs, out, tmp_path, monkeypatch):
    write_text(docs / "gone.txt", "Soon gone.")
    Index.build(docs, out)
    before = Index.open(out)
    (docs / "gone.txt").unlink()
    write_text(docs / "ferry.txt", (docs / "ferry.txt").read_bytes().decode().replace("Oslo", "Lima"))
    write_text(docs / "a.txt", "New.")
    (docs / "manual.pdf").touch()
    extracted, extract = [], building.extract
    monkeypatch.setattr(building, "extract", lambda file: extracted.append(file.name) or extract(file))
    assert building.build_index([docs], out, None) == {"new": 1, "changed": 1, "unchanged": 1, "removed": 1}
    assert extracted == [str(docs / "a.txt"), str(docs / "ferry.txt")]
    Index.build(docs, tmp_path / "fresh")
    assert (out / FILE).read_bytes() == (tmp_path / "fresh" / FILE).read_bytes()
    assert [index.ask(FERRY[0], reader)[0].text for index in (before, Index.open(out))] == ["Oslo", "Lima"]


def test_an_index_remembers_its_encoding_until_another_is_named(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("Ферма".encode("cp866"))
    building.build_index([path], out := tmp_path / "index", "cp1252")
    assert building.build_index([path], out, "cp866") == {"changed": 1}
    assert building.build_index([path], out) == {"unchanged": 1}
    path.write_bytes("Ферма Анны".encode("cp866"))
    assert Index.build(path, out).search("Ферма")[0].text == "Ферма Анны"


def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path):
    was = (path := write_text(tmp_path / "a.txt", "The rent is 900.")).stat()
    Index.build(path, tmp_path / "index")
    os.utime(write_text(path, "The rent is 700."), ns=(was.st_atime_ns, was.st_mtime_ns))
    assert Index.build(path, tmp_path / "index").search("rent")[0].text == "The rent is 700."


def test_what_is_not_named_again_is_dropped_only_by_force(rasor, tmp_path):
    one, two = (write_text(tmp_path / name / "a.txt", f"Lease {name}.").parent for name in ("one", "two"))
    Index.build(one, out := tmp_path / "index")
    assert rasor("index", two, "--out", out).refused(str(one / "a.txt"))
    one = one.rename(tmp_path / "moved")
    assert rasor("index", two, "--out", out).refused("--force")
    assert rasor("index", one, two, "--out", out).status == 0
    assert rasor("index", two, "--out", out).refused("--force")
    assert "1 removed" in rasor("index", two, "--out", out, "--force").out
    Index.build([two, Document("Blue.")], out)
    assert rasor("index", two, "--out", out).refused("a program gave it")


def test_an_index_becomes_private_with_its_first_private_file(tmp_path):
    public, private = (write_text(tmp_path / name, "Blue.") for name in ("a.txt", "b.txt"))
    private.chmod(0o600)
    Index.build(public, out := tmp_path / "index")
    assert (out / FILE).stat().st_mode == public.stat().st_mode
    Index.build([public, private], out)
    assert (out / FILE).stat().st_mode == private.stat().st_mode


def test_a_folder_that_lost_every_file_empties_the_index_only_by_force(reader, rasor, docs, out, tmp_path):
    other = write_text(tmp_path / "other" / "a.txt", "Blue.").parent
    for file in docs.iterdir():
        file.unlink()
    for paths in ([docs], [other, docs]):
        assert rasor("index", *paths, "--out", out).refused("--force")
    with pytest.raises(RasorError, match="nothing to index"):
        Index.build([], out)
    assert Index.open(out).ask(FERRY[0], reader)[0].text == "Oslo"
    assert Index.build(docs, out, force=True).ask(FERRY[0], reader) == []


def test_a_subfolder_that_lost_several_files_and_is_empty_is_refused(docs, out):
    files = [write_text(docs / "share" / "year" / name, "Blue.") for name in ("a.txt", "b.txt")]
    Index.build(docs, out)
    shutil.rmtree(files[0].parent)
    with pytest.raises(RasorError, match="share is empty"):
        Index.build(docs, out)
    (docs / "share").rmdir()
    assert building.build_index([docs], out)["removed"] == 2


def test_documents_with_no_words_or_odd_metadata_change_nothing(reader, tmp_path):
    documents = [Document(FERRY[1], "ferry.txt"), Document("# \ud800\n\nIt leaves Lima.", "b"), Document("", "c")]
    indexed = Index.build(documents, tmp_path).ask(FERRY[0], reader)
    assert [found.answer for found in Collection(documents).find(FERRY[0], reader, Options())] == indexed
    long = Document(filler(20) + FERRY[1], metadata={"tags": {"sea"}})
    assert Collection([long]).find(FERRY[0], reader, Options())[0].answer.metadata is long.metadata


@pytest.mark.parametrize("fault", ["damaged", "broken link", "unlistable"])
def test_a_file_that_cannot_be_read_now_keeps_its_entry(reader, docs, tmp_path, monkeypatch, fault):
    (docs / "inner").mkdir()
    manual, out = (docs / "manual.pdf").rename(docs / "inner" / "manual.pdf"), tmp_path / "index"
    Index.build(docs, out)
    if fault == "damaged":
        manual.write_bytes(manual.read_bytes()[:40])
    elif fault == "broken link":
        manual.unlink()
        manual.symlink_to(tmp_path / "gone")
    else:  # root may list any folder, so its permissions cannot show this
        listing, denied = Path.iterdir, Mock(side_effect=PermissionError(13, "Permission denied"))
        monkeypatch.setattr(Path, "iterdir", lambda path: denied() if path == manual.parent else listing(path))
    with pytest.warns(RasorWarning) as warned:
        assert building.build_index([docs], out) == {"unchanged": 1, "kept": 1}
    assert "keeps the earlier text" in str(warned[-1].message)
    assert Index.open(out).ask(MANUAL[0], reader)[0].text == "Mara"
    with pytest.warns(RasorWarning):
        assert building.build_index([docs], out, force=True) == {"unchanged": 1, "skipped": 1, "removed": 1}


@pytest.mark.filterwarnings("ignore::rasor.RasorWarning")
def test_an_emptied_file_loses_its_entry(reader, docs, out):
    write_text(docs / "ferry.txt", "")
    assert Index.build(docs, out).ask(FERRY[0], reader, allow_no_answer=True) == []


def test_a_rebuild_keeps_the_indexs_mode_and_link(docs, out, tmp_path):
    target = (out / FILE).rename(tmp_path / "elsewhere")
    target.chmod(0o600)
    (out / FILE).symlink_to(target)
    write_text(docs / "new.txt", "New.")
    assert Index.build(docs, out)._store.documents == 3
    assert ((out / FILE).readlink(), target.stat().st_mode & 0o777) == (target, 0o600)


def test_a_rebuild_where_an_open_file_can_be_neither_replaced_nor_removed(reader, docs, out, monkeypatch):
    monkeypatch.setattr(index_files, "_CAN_REPLACE_OPEN_FILES", False)
    before = (out / FILE).read_bytes()
    write_text(docs / "ferry.txt", "The ferry leaves from Lima.")
    with patch.object(Path, "unlink", side_effect=PermissionError):
        assert Index.build(docs, out).ask(FERRY[0], reader)[0].text == "Lima"
    assert (out / FILE).read_bytes() == before
    assert building.build_index([docs], out) == {"unchanged": 2}
    assert [file.name for file in out.glob("rasor*")] == [f"{FILE}.2"]


@pytest.mark.parametrize(
    ("path", "address"),
    [(r"\\nas\legal\a #1", "file:////nas/legal/a%20%231"), (r"C:\data\a", "file:///C:/data/a")],
)
def test_a_windows_path_names_no_host(path, address):
    assert read_only_address(PureWindowsPath(path)).partition("?")[0] == address


def test_a_kill_leaves_the_old_index_usable(reader, docs, out):
    write_text(docs / "ferry.txt", "The ferry leaves from Lima.")
    program = f"""
import os, signal
from rasor._search import index, store
store._postings = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
index.Index.build({str(docs)!r}, {str(out)!r})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    assert list(out.glob(".*.partial"))
    assert Index.open(out).ask(FERRY[0], reader)[0].text == "Oslo"
    assert Index.build(docs, out).ask(FERRY[0], reader)[0].text == "Lima"
    assert not list(out.glob(".*.partial"))


@pytest.mark.parametrize("damage", [lambda old: old[: len(old) // 2], lambda old: b"", lambda old: old[::-1]])
def test_a_damaged_index_is_named_and_a_rerun_mends_it(reader, docs, out, damage):
    (out / FILE).write_bytes(damage((out / FILE).read_bytes()))
    with pytest.raises(RasorError, match="damaged index"):
        Index.open(out).ask(FERRY[0], reader)
    with pytest.warns(RasorWarning, match="damaged"):
        assert Index.build(docs, out).ask(FERRY[0], reader)[0].text == "Oslo"


def test_a_newer_index_is_neither_read_nor_replaced(docs, out):
    with closing(sqlite3.connect(out / FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    for use in (lambda: Index.open(out), lambda: Index.build(docs, out)):
        with pytest.raises(RasorError, match="upgrade rasor"):
            use()


def test_mistakes_are_named(reader, docs, out):
    for use, cause in [
        (lambda: Index.open(docs), "no index"),
        (lambda: Index.build(docs / "typo", out), "no file or folder"),
        (lambda: Index.build(docs, docs / "ferry.txt"), "is a file"),
        (lambda: Index.build(docs, out, encoding="utf-9"), "not a text encoding"),
        (lambda: Index.open(out).ask(" ", reader), "question is empty"),
        (lambda: Index.open(out).ask("Who?", reader, passages=0), "passages"),
    ]:
        with pytest.raises(RasorError, match=cause):
            use()
    with filelock.FileLock(out / f".{FILE}.lock"), pytest.raises(RasorError, match="another process"):
        Index.build(docs, out)
