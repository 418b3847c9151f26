import subprocess
import sys

import pytest
import spacy
from tagged import PAIRS, pair, spans_of

from rasor import RasorError, RasorWarning, Tagger

TEXT = "We met Tom Keane in Cape Town."
EXPECTED = [("Tom Keane", "PER"), ("Cape Town", "LOC")]


@pytest.fixture(scope="module")
def tagger():
    return Tagger.train(PAIRS + [pair("[PER:Ann]+[LOC:Lima] won.")] * 5)


@pytest.fixture
def pipeline(tagger, tmp_path):
    def make(**config):
        tagger.save(tmp_path / "people.crf")
        nlp = spacy.blank("en")
        nlp.add_pipe("rasor_tagger", config={"path": str(tmp_path / "people.crf"), **config})
        return nlp

    return make


def named(spans):
    return [(span.text, span.label_) for span in spans]


def test_the_entities_and_their_confidences_are_the_taggers(pipeline, tagger):
    nlp, texts = pipeline(), [TEXT, "", "  Ann's  dog ran to\nLima."]
    for doc in [*nlp.pipe(texts), nlp(TEXT)]:
        entities = tagger.tag(doc.text)
        assert [(each.start_char, each.end_char, each.label_) for each in doc.ents] == spans_of(entities)
        assert [each._.rasor_confidence for each in doc.ents] == pytest.approx([each.confidence for each in entities])
    assert named(doc.ents) == EXPECTED


@pytest.mark.parametrize(("overwrite", "second"), [(False, ("Cape", "COAT")), (True, ("Cape Town", "LOC"))])
def test_earlier_entities_give_way_only_with_overwrite(pipeline, overwrite, second):
    nlp = pipeline(overwrite=overwrite)
    patterns = [{"label": "COAT", "pattern": "Cape"}, {"label": "US", "pattern": "We"}]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert named(nlp(TEXT).ents) == [("We", "US"), EXPECTED[0], second]


def test_entities_in_one_token_are_kept_as_spans_or_told_of(pipeline):
    doc = pipeline(spans_key="sc")("Ann+Lima won.")
    assert (named(doc.spans["sc"]), doc.ents) == ([("Ann+Lima", "PER"), ("Ann+Lima", "LOC")], ())
    with pytest.warns(RasorWarning, match="spans_key"):
        assert len(pipeline()("Ann+Lima won.").ents) == 1


def test_a_saved_pipeline_loads_with_no_import_of_rasor_and_without_the_first_file(pipeline, tmp_path):
    nlp = pipeline()
    nlp.to_disk(tmp_path / "nlp")
    (tmp_path / "people.crf").unlink()
    code = f"import spacy, sys; print([(e.text, e.label_) for e in spacy.load(sys.argv[1])({TEXT!r}).ents])"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "nlp"], text=True) == f"{EXPECTED}\n"
    assert named(type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())(TEXT).ents) == EXPECTED


def test_a_tagger_in_memory_can_be_set_and_none_is_explained(tagger):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("rasor_tagger")
    with pytest.raises(RasorError, match="path"):
        nlp(TEXT)
    component.tagger = tagger
    assert named(nlp(TEXT).ents) == EXPECTED
