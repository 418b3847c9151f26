"""Misspelt words, and questions that name a file or a folder."""

import json
from random import Random

import pytest
from document_files import filler, write_text

from rasor import Document, Index, RasorWarning
from rasor._search.collection import Collection, Options

TEXT = (
    "The cache is stored in the home folder. Accommodation is necessary for the payer. Jensen sailed to Kenya. "
    "The sink needs a guarantee, and a separate licence. Hypertension is treated there."
)


def as_read(question, paragraphs=0):
    return Collection([Document(filler(paragraphs) + TEXT)]).as_read(question, Options(), lambda _: None)


@pytest.mark.parametrize("paragraphs", [0, 20], ids=["read whole", "searched"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("where is the cahce stroed", "where is the cache stored"),
        ("Waht is neccesary for acommodation?", "What is necessary for accommodation?"),
        ("Who sailed to Kneya?", "Who sailed to Kenya?"),
        ("Where did eJnsen sail?", "Where did Jensen sail?"),
        ("seperate garantee for the foldcer", "separate guarantee for the folder"),
        ("Who is saliing?", "Who is sailing?"),
    ],
)
def test_a_slip_is_mended(typed, meant, paragraphs):
    assert as_read(typed, paragraphs) == meant


@pytest.mark.parametrize(
    "question",
    [
        "How many sick days?",
        "Who is the payee?",
        "Where did Jansen sail?",
        "Where did Jenssen sail?",
        "Who is Hass?",
        "Who is the licencor?",
        "Is hypotension treated?",
        "What is in cahce.txt, /cahce or CAHCE?",
        "Why doesn't it work?",
        "缓存在哪里",
    ],
)
def test_another_word_or_name_or_code_is_left_alone(question):
    assert as_read(question) == question


def test_any_swap_in_a_long_word_is_undone():
    chance = Random(0)
    for word in ["necessary", "guarantee", "separate", "folder", "licence"] * 5:
        at = chance.randrange(1, len(word) - 2)
        assert as_read(word[:at] + word[at + 1] + word[at] + word[at + 2 :]) == word


def test_the_reader_gets_the_corrected_question_and_the_user_is_told(rasor, tmp_path):
    index = Index.build(Document(filler(20) + TEXT), tmp_path)
    with pytest.warns(RasorWarning, match="where is the cache stored"):
        assert index.ask("where is the cahce stored") == index.ask("where is the cache stored")
    assert index.search("cahce", as_typed=True) == []
    assert "cache stored" in rasor("ask", "where is the cahce stored", "--index", tmp_path).err
    assert rasor("ask", "where is the cahce stored", "--index", tmp_path, "--as-typed").err == ""


@pytest.mark.parametrize("paragraphs", [0, 20], ids=["read whole", "searched"])
@pytest.mark.parametrize("name", ["{}/lease.txt", "{}.txt", "2030/{}Lease.txt"])
def test_a_named_client_gets_its_own_answer_or_none(rasor, tmp_path, name, paragraphs):
    texts = {"Acme": "The lease ends on 31 March 2031.", "Birch": "The lease ends on 9 May 2034. The deposit is $700."}
    for client, text in texts.items():
        write_text(tmp_path / "clients" / name.format(client), filler(paragraphs) + text)
    rasor("index", tmp_path / "clients", "--out", tmp_path / "index")
    for source in ([tmp_path / "clients"], ["--index", tmp_path / "index"]):

        def answers(question, source=source):
            return [each["text"] for each in json.loads(rasor("ask", question, *source, "--json").out)]

        assert answers("When does the Acme lease end?") == ["31 March 2031"]
        assert answers("when does the birch lease end") == ["9 May 2034"]
        assert answers("What is the deposit for Acme?") == []


def test_a_common_word_in_a_files_name_hides_no_other_file(tmp_path):
    policy = Document("Our policy on parking is strict.", "policy.txt")
    index = Index.build([policy, Document("Refunds are paid within 14 days.", "terms.txt")], tmp_path)
    assert index.ask("Under the policy, when are refunds paid?")[0].source == "terms.txt"


@pytest.mark.parametrize(
    ("files", "question"),
    [
        (
            {"prices.csv": "Item,Price\nkettle,40", "right.txt": "A ferry ticket costs $12."},
            "What is the price of a ferry ticket?",
        ),
        (
            {"contract.txt": "The cleaners come on Mondays.", "right.txt": "It ends in May."},
            "When does the contract end?",
        ),
        pytest.param(
            {"birch/lease.txt": "This Lease ends in June.", "acme/right.txt": "The tenancy ends in May."},
            "When does the Acme lease end?",
            marks=pytest.mark.xfail(raises=IndexError, reason="the model sees neither Acme nor lease, and abstains"),
        ),
        (
            {"birch.txt": "The rent is $9.", "c.txt": "It is the acme of art.", "acme/right.txt": "The rent is $7."},
            "What is the rent for Acme?",
        ),
    ],
)
def test_only_a_name_hides_other_files(tmp_path, files, question):
    index = Index.build([Document(text, name) for name, text in files.items()], tmp_path)
    assert index.ask(question, allow_no_answer=True)[0].source.endswith("right.txt")


def test_a_correction_of_the_last_letter_is_told_too():
    told = []
    assert Collection([Document(TEXT)]).as_read("which folderr", Options(), told.append) == "which folder"
    assert told


def test_headings_and_folders_are_searched_but_not_the_folder_that_holds_everything(tmp_path):
    write_text(tmp_path / "archive" / "north" / "a.md", f"# Harbours\n\n{filler(6)}")
    write_text(tmp_path / "archive" / "south" / "a.md", "It is warm.")
    index = Index.build(tmp_path / "archive", tmp_path / "index")
    assert [hit.text for hit in index.search("south")] == ["It is warm."]
    assert [hit.section for hit in index.search("harbours", top_k=3)] == [("Harbours",)] * 3
    assert index.search("archive") == []


def test_no_answer_shows_the_nearest_passages(rasor, tmp_path):
    path = write_text(tmp_path / "a.txt", f"{filler(3)}The race is held in May.")
    said = rasor("ask", "Who won the race?", path).out
    assert said.startswith("No answer found")
    assert "line 7" in said.partition("The nearest passages:")[2]
    assert "The race is held in May." in said
