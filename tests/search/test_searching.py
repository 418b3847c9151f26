"""Passages, filters, and closing an index."""

import json

import pytest
from document_files import column, filler, write_pdf, write_text

from rasor import Document, Index, RasorError, RasorWarning, read_document

LEASES = [
    Document("The rent is $100.", "a/acme/lease.txt", id=1, metadata={"client": "acme", "year": 2030, "tags": ["x"]}),
    Document("The rent is $200.", "a/acme [old]/lease.PDF", id="1", metadata={"client": "acme", "year": "2030"}),
    Document("The rent is $300.", "a/birch/lease.txt", metadata={"client": "birch", "tags": ["x", "y"], "year": True}),
    Document("The rent is $400.", metadata={"source": "scanner", "nested": {"a": 1}}),
]


@pytest.fixture(scope="module")
def leases(tmp_path_factory):
    return Index.build([*LEASES, Document(filler(20))], tmp_path_factory.mktemp("leases"))


def test_a_hit_stands_at_its_offsets(tmp_path):
    write_text(tmp_path / "a.md", f"{filler(3)}# Boats\n\n🚀 The ferry leaves from Oslo, and the ferry is red.\n")
    write_pdf(tmp_path / "b.pdf", column("A ferry is a boat."))
    found = Index.build(tmp_path, tmp_path).search("red ferries")
    assert [(hit.page, hit.line, hit.section) for hit in found] == [(None, 7, ("Boats",)), (1, None, ())]
    assert all(read_document(hit.source).text[hit.start : hit.end] == hit.text for hit in found)
    assert 1 > found[0].score + found[1].score > 2 * found[1].score > 0


@pytest.mark.parametrize(
    ("where", "documents"),
    [
        ({}, [0, 1, 2, 3]),
        ({"client": "acme"}, [0, 1]),
        ({"client": ["birch", "nobody"]}, [2]),
        ({"client": "acme", "tags": "x"}, [0]),
        ({"client": []}, []),
        ({"year": 2030}, [0]),
        ({"year": 1}, []),
        ({"id": "1"}, [1]),
        ({"path": "acme"}, [0]),
        ({"path": "acme [old]/"}, [1]),
        ({"path": "./a/birch"}, [2]),
        ({"path": "*.pdf"}, [1]),
        ({"path": "acme*/lease.*"}, [0, 1]),
        ({"path": "/acme"}, []),
        ({"source": ["scanner", "birch"]}, [2, 3]),
    ],
)
def test_where_keeps_to_the_matching_documents(leases, where, documents):
    assert sorted(hit.document for hit in leases.search("rent", 9, where)) == documents
    answers = leases.ask("What is the rent?", where=where, top_k=20, min_score=0.02)
    assert {each.document for each in answers} <= set(documents)
    assert bool(answers) == bool(documents)


def test_a_filter_comes_before_the_choice_of_passages(tmp_path):
    rivals = [Document(f"The rent is ${number}, and the rent is due.") for number in range(50)]
    wanted = Document(f"{filler(20)}Each month the tenant pays $7 as rent.", metadata={"client": "acme"})
    [answer] = Index.build([*rivals, wanted], tmp_path).ask("What is the rent?", where={"client": "acme"})
    assert (answer.text, answer.metadata) == ("$7", {"client": "acme"})


def test_a_mistaken_filter_is_named(leases):
    with pytest.warns(RasorWarning, match="the keys are client, id"):
        assert leases.search("rent", where={"clinet": "acme"}) == []
    for where, cause in [("client=acme", "is a dict"), ({"year": {"$gt": 1}}, "no operators")]:
        with pytest.raises(RasorError, match=cause):
            leases.search("rent", where=where)
    with pytest.raises(RasorError, match="top_k"):
        leases.search("rent", top_k=0)


def test_where_on_the_command_line(rasor, leases, tmp_path):
    def documents(*conditions):
        flags = [word for condition in conditions for word in ("--where", condition)]
        asked = rasor("ask", "What is the rent?", "--index", leases._folder, "--json", "--top-k", 4, *flags)
        return {each["document"] for each in json.loads(asked.out)}

    assert documents("year=2030") == {0, 1}
    assert documents("path=birch", "path=acme", "tags=x") == {0, 2}
    assert rasor("ask", "Who?", "--index", leases._folder, "--where", "acme").refused("KEY=VALUE")
    for name, rent in [("a", 5), ("b", 6)]:
        write_text(tmp_path / name / "lease.txt", f"The rent is ${rent}.")
    for flags in ([], ["--per-file"]):
        said = rasor("ask", "What is the rent?", tmp_path, "--where", f"path={tmp_path / 'b'}", *flags).out
        assert ("$5" in said, "$6" in said) == (False, True)
    assert "no document matches" in rasor("ask", "What is the rent?", tmp_path, "--where", "path=c").out


def test_a_closed_index_says_so(tmp_path):
    with Index.build(LEASES, tmp_path) as index:
        assert index.search("rent")
    index.close()
    for use in (index.search, index.ask):
        with pytest.raises(RasorError, match="is closed"):
            use("rent")
