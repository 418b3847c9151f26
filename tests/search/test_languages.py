"""Search and spelling in German, French, Spanish, Italian, Dutch and Portuguese, and in a folder of them all."""

import sqlite3
from contextlib import closing

import pytest
from document_files import filler, write_text

from rasor import Document, Index, RasorWarning
from rasor._search import across_languages, building, store
from rasor._search.collection import Collection, Options

TEXTS = {
    "de": "Die Häuser wurden im Frühjahr verkauft, und die Kaltmiete für jede Wohnung beträgt 940 Euro im Monat. "
    "Die Frist für die Kündigung endet im März, und Jensen zahlt die Kaution.",
    "fr": "Les chevaux ont été vendus au printemps, et l'échéance du loyer tombe le premier jour de chaque mois.",
    "es": "Los inquilinos pagaron las reparaciones en primavera, y la fianza se devuelve al final del contrato.",
    "it": "Gli inquilini hanno pagato le riparazioni in primavera, e la cauzione viene restituita alla fine.",
    "nl": "De huizen zijn in het voorjaar verkocht, en de huurovereenkomst loopt af op de laatste dag van maart.",
    "pt": "Os inquilinos fizeram as benfeitorias na primavera, e as locações terminam no último dia de março.",
    "en": "Many ships did not come back from the war, and the die was cast for the harbour.",
}
WEATHER = (
    "Am Morgen lag Nebel über dem Tal, und gegen Mittag kam die Sonne hinter den Wolken hervor. "
    "Die Wanderer rasteten an einem Bach und sahen den Vögeln zu, die über den Wiesen kreisten. "
) * 3 + "\n\n"


@pytest.fixture(scope="module")
def mixed():
    return Collection([Document(text, id=language) for language, text in TEXTS.items()])


def found(collection, query):
    return [hit.id for hit in collection.search(query, Options(7, as_typed=True), lambda _: None)]


@pytest.mark.parametrize(
    ("language", "query"),
    [
        ("de", "Wo ist das Haus?"),
        ("de", "Wohnungen"),
        ("de", "Kuendigung"),
        ("de", "Wie hoch ist die Miete?"),
        ("de", "Kündigungsfrist"),
        ("fr", "Où est le cheval ?"),
        ("fr", "ECHEANCES"),
        ("es", "¿Cuál es la reparación?"),
        ("es", "reparacion"),
        ("it", "Qual è la riparazione?"),
        ("nl", "Waar is het huis?"),
        ("nl", "overeenkomsten"),
        ("pt", "Qual é a locação?"),
        ("pt", "locacoes"),
        ("en", "war ship"),
    ],
)
def test_another_form_of_a_word_finds_it_and_no_common_word_finds_more(mixed, language, query):
    assert found(mixed, query) == [language]


def test_a_name_counts_alike_in_every_language():
    english = [Document(f"Jensen and the crew sailed to port {n}, and paid the deposit.", id="en") for n in range(9)]
    assert found(Collection([Document(TEXTS["de"], id="de"), *english]), "Jensen deposit")[0] == "en"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Wer zahlt die Kaustion?", "Wer zahlt die Kaution?"),
        ("Wann endet die Küdnigung?", "Wann endet die Kündigung?"),
        ("Quelle est l'échance du loyer ?", "Quelle est l'échéance du loyer ?"),
        ("¿Cuál es la finaza?", "¿Cuál es la fianza?"),
        ("Qual è la cauzzione?", "Qual è la cauzione?"),
        ("Wat is in het vorjaar verkocht?", "Wat is in het voorjaar verkocht?"),
        ("Quais são as benfetorias?", "Quais são as benfeitorias?"),
        ("Was zahlt Jansen für die Wohnung?", None),
        ("Wann endet der Frost?", None),
        ("Quel est le foyer des cheveux ?", None),
        ("What is the prime rate?", None),
    ],
)
def test_a_slip_is_mended_and_another_word_or_name_is_not(mixed, typed, meant):
    assert mixed.as_read(typed, Options(), lambda _: None) == (meant or typed)


def test_a_german_noun_in_a_files_name_hides_no_other_file_but_a_name_does(tmp_path):
    texts = {
        "vertrag.txt": "Die Reinigung kommt an jedem Montag und bleibt bis zum Mittag.",
        "acme.txt": "Die Miete ist am Ersten fällig, und sie endet im Mai.",
        "birch.txt": "Die Miete ist am Dritten fällig, und die Kaution ist bar zu zahlen.",
    }
    index = Index.build([Document(text, name) for name, text in texts.items()], tmp_path)
    shares = {hit.source: hit.score for hit in index.search("Wann ist laut dem Vertrag die Kaution fällig?")}
    assert shares["birch.txt"] > 0.2
    assert index.search("Wann ist die Kaution für Acme fällig?")[0].score > 0.99


def test_an_english_question_reads_what_its_words_cannot_find_or_says_so(tmp_path, monkeypatch):
    lease = Document(WEATHER * 5 + "Die monatliche Miete beträgt 940 Euro.", "de.txt")
    index = Index.build([Document(filler(17) + "The monthly bulletin is free.", "en.txt"), lease], tmp_path)
    assert "940" in index.ask("What is the monthly rent?", allow_no_answer=True)[0].text
    with pytest.warns(RasorWarning, match="English words finds little in documents in German"):
        assert index.search("What is the rent?") == []
    monkeypatch.setattr(across_languages, "MOST_UNSEARCHED", 2)
    with pytest.warns(RasorWarning, match=r"German, so \d passages were not read"):
        assert index.ask("What is the monthly rent?", allow_no_answer=True) == []


def test_an_index_of_format_3_is_searched_as_it_was_and_gains_its_languages_unread(tmp_path, monkeypatch):
    path, out = write_text(tmp_path / "a.txt", TEXTS["de"]), tmp_path / "index"
    with monkeypatch.context() as earlier:
        earlier.setattr(store, "language_for", lambda _: "en")
        Index.build(path, out).close()
    with closing(sqlite3.connect(out / "rasor-index.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
        assert database.execute("SELECT fingerprint FROM documents").fetchone()[0].endswith(" False 3")
    assert [len(Index.open(out).search(word)) for word in ("Wohnung", "Wohnungen")] == [1, 0]
    assert building.build_index([path], out) == {"unchanged": 1}
    assert [hit.text for hit in Index.open(out).search("Wohnungen")] == [TEXTS["de"]]
