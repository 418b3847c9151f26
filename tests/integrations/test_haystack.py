import pytest
from document_files import column, write_docx, write_pdf, write_text
from haystack import Document, ExtractedAnswer, Pipeline
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.dataclasses import ByteStream
from haystack.document_stores.in_memory import InMemoryDocumentStore

from rasor import RasorError, RasorWarning, Reader
from rasor.integrations.haystack import RasorConverter, RasorReader

TEXTS = ["The bus was late.", "The ferry leaves from Oslo at nine.", "Mara wrote the manual in May."]
DOCUMENTS = [Document(content=text) for text in TEXTS]
QUESTION = "From where does the ferry leave?"


@pytest.fixture(scope="module")
def reader():
    return RasorReader(top_k=3)


def test_the_answers_are_the_readers_as_haystacks_own(reader):
    answers = reader.run(QUESTION, [Document(), *DOCUMENTS], no_answer=False)["answers"]
    assert [(each.data, each.score) for each in answers] == [
        (each.text, pytest.approx(each.score)) for each in Reader.load().answer(QUESTION, TEXTS, top_k=3)
    ]
    assert (answers[0].data, answers[0].document, answers[0].query) == ("Oslo", DOCUMENTS[1], QUESTION)
    for each in answers:
        assert each.document.content[each.document_offset.start : each.document_offset.end] == each.data
        assert ExtractedAnswer.from_dict(each.to_dict()) == each


def test_the_empty_answer_leads_only_where_there_is_none_whatever_top_k(reader):
    assert [each.data for each in reader.run(QUESTION, DOCUMENTS, top_k=1)["answers"]] == ["Oslo", None]
    one, three = (reader.run("What is the rent?", DOCUMENTS, top_k=most)["answers"][0] for most in (1, 3))
    assert one.data is None
    assert one == three
    assert [each.data for each in reader.run(QUESTION, DOCUMENTS, score_threshold=0.5)["answers"]] == ["Oslo"]
    assert reader.run(QUESTION, []) == {"answers": []}


def test_a_torch_readers_settings_are_named_and_a_misspelt_one_is_refused(reader):
    with pytest.warns(RasorWarning, match="stride"):
        RasorReader(stride=64, device=None)
    with pytest.warns(RasorWarning, match="max_seq_length"):
        reader.run(QUESTION, [], max_seq_length=256)
    with pytest.raises(RasorError, match="topk"):
        RasorReader(topk=1)


def test_a_pipeline_answers_the_same_after_yaml():
    store, pipeline = InMemoryDocumentStore(index="ferries"), Pipeline()
    store.write_documents(DOCUMENTS)
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("reader", RasorReader(top_k=2, no_answer=False, threads=1))
    pipeline.connect("retriever.documents", "reader.documents")
    answers = pipeline.run({"query": QUESTION})["reader"]["answers"]
    assert (answers[0].data, len(answers)) == ("Oslo", 2)
    assert Pipeline.loads(pipeline.dumps()).run({"query": QUESTION})["reader"]["answers"] == answers


def test_a_converted_file_keeps_its_pages_through_a_splitter_and_yaml(tmp_path, reader):
    lease = write_pdf(tmp_path / "lease.pdf", column(TEXTS[0]), "", column(TEXTS[1]))
    pipeline = Pipeline()
    pipeline.add_component("converter", RasorConverter(store_full_path=True))
    pipeline.add_component("splitter", DocumentSplitter(split_by="word", split_length=50))
    pipeline.connect("converter", "splitter")
    made = Pipeline.loads(pipeline.dumps()).run({"sources": [lease], "meta": {"client": "acme"}})
    best = reader.run(QUESTION, made["splitter"]["documents"])["answers"][0]
    assert (best.data, best.meta) == ("Oslo", {"answer_page_number": 3})
    assert best.document.meta.items() >= {"client": "acme", "file_path": str(lease)}.items()


def test_a_stream_needs_only_its_mime_type(tmp_path, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_extension", {"text/html": ".html"}.get)  # as without a system's table
    word = write_docx(tmp_path / "a.docx", TEXTS[1]).read_bytes()
    streams = [
        ByteStream(word, mime_type="application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        ByteStream("<p>Паром <b>ушёл</b></p>".encode("cp1251"), mime_type="Text/HTML; charset=windows-1251"),
        ByteStream(b"<p>A <b>bus</b></p>", {"file_name": "page"}, "text/html"),
        ByteStream(b"A tram"),
    ]
    assert [each.content for each in RasorConverter().run(streams)["documents"]] == [
        TEXTS[1],
        "Паром ушёл",
        "A bus",
        "A tram",
    ]


def test_documents_that_each_answer_keep_their_scores(reader):
    leases = [Document(content=f"The monthly rent is ${rent}.") for rent in (900, 1150, 1400)]
    *found, nothing = RasorReader(top_k=3).run("What is the rent?", leases)["answers"]
    assert {each.data for each in found} == {"$900", "$1150", "$1400"}
    assert min(each.score for each in found) > 0.6
    assert (nothing.data, nothing.score < 0.05) == (None, True)


def test_streams_are_converted_and_a_bad_file_is_named(tmp_path):
    word = write_docx(tmp_path / "a.docx", TEXTS[1])
    streams = [ByteStream(b"<p>A <b>bus</b></p>", mime_type="text/html"), ByteStream(b"x", {"file_path": "in/b.txt"})]
    with pytest.warns(RasorWarning, match=r"broken\.pdf"):
        made = RasorConverter().run([write_text(tmp_path / "broken.pdf", "no"), word, *streams])["documents"]
    assert [(each.content, each.meta.get("file_path")) for each in made] == [
        (TEXTS[1], "a.docx"),
        ("A bus", None),
        ("x", "b.txt"),
    ]
