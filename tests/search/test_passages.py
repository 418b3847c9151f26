from document_files import filler
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._document.document import Document
from rasor._document.passages import cut_passages, joined
from rasor._search.terms import terms_of

PIECES = ["word ", "x" * 700, "It ends. " * 30, "\n", "\r\n", "\r", ".\n\n", "北京。" * 150, " " * 900, "🚀"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_passages_hold_all_the_text_once_and_know_their_place(text, paged):
    document = Document(
        text,
        "a",
        _pages=tuple((start, start // 450 + 1) for start in range(0, len(text), 450)) if paged else (),
        _is_the_file=not paged,
    )
    passages = list(cut_passages(document))
    assert [(whole.start, whole.text) for whole in joined(passages)] == [(0, text)] * bool(text.strip())
    for passage in passages:
        assert len(passage.text.strip()) <= 1300
        assert text.startswith(passage.text, passage.start)
        for offset in (place for place in range(0, len(passage.text), 41) if not passage.text[place].isspace()):
            place = passage.start + offset
            expected = (place // 450 + 1, None) if paged else (None, len(text[: place + 1].splitlines()))
            assert (passage.page_at(place), passage.line_at(place)) == expected


def test_a_passage_is_a_paragraph_with_its_heading():
    first, second = cut_passages(Document(f"{filler(1)}Storage\n\n{filler(1)}"))
    assert second.text == f"Storage\n\n{first.text}"


def test_terms_ignore_case_accents_endings_and_ligatures():
    assert terms_of("Who OFFICIATES at the Cafés?") == terms_of("ofﬁciated cafe") == ["offici", "cafe"]
    assert terms_of("去北京") == ["去", "北", "京"]
