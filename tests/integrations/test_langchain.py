import pytest
from document_files import column, write_pdf, write_text
from langchain_core.documents import Document
from langchain_core.runnables import RunnablePassthrough
from langchain_core.tracers.context import collect_runs
from langchain_tests.integration_tests import RetrieversIntegrationTests

import rasor
from rasor import Index, RasorError, RasorWarning
from rasor.integrations.langchain import RasorLoader, RasorReader, RasorRetriever

RENTS = {"acme": 900, "birch": 750, "cedar": 1200, "dune": 640}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    leases = [
        rasor.Document(f"The lease is signed. The rent is ${rent}.", f"{name}.txt", metadata={"client": name})
        for name, rent in RENTS.items()
    ]
    Index.build(leases, out := tmp_path_factory.mktemp("index")).close()
    return out


@pytest.fixture(scope="module")
def reader():
    return RasorReader()


class TestStandardRetriever(RetrieversIntegrationTests):
    retriever_constructor = RasorRetriever
    retriever_query_example = "rent"

    @pytest.fixture(autouse=True)
    def _with_an_index(self, folder):
        self.folder = folder

    @property
    def retriever_constructor_params(self):
        return {"index": str(self.folder)}


def test_a_chain_quotes_the_retrieved_document_and_is_traced(folder, reader):
    retriever = RasorRetriever(index=Index.open(folder), where={"client": "birch"})
    with collect_runs() as collected:
        [answer] = ({"context": retriever, "question": RunnablePassthrough()} | reader).invoke("What is the rent?")
    assert (answer.text, answer.source, answer.metadata["client"]) == ("$750", "birch.txt", "birch")
    assert "RasorReader" in [run.name for run in collected.traced_runs[0].child_runs]


async def test_a_call_may_bring_its_own_filter(folder):
    found = await RasorRetriever(index=folder).ainvoke("rent", k=1, where={"client": "dune"})
    assert [each.metadata["source"] for each in found] == ["dune.txt"]


def test_batches_answer_or_abstain_and_a_wrong_input_is_explained(reader):
    documents = [Document("The bus was late."), Document("The rent is $900.", id="b", metadata={"page_number": 2})]
    [answer], none = reader.batch(
        [{"input": each, "documents": documents} for each in ("What is the rent?", "Who won?")]
    )
    assert (documents[answer.document].page_content[answer.start : answer.end], answer.id, answer.page) == (
        "$900",
        "b",
        2,
    )
    assert none == reader.invoke({"question": "Who won?", "context": []}) == []
    with pytest.raises(RasorError, match='no "question"'):
        reader.invoke("What is the rent?")


def test_the_loader_gives_files_or_pages_and_names_a_bad_file(tmp_path):
    lease = write_pdf(tmp_path / "lease.pdf", column("It begins."), column("It ends."))
    pages = RasorLoader(lease, mode="page").load()
    assert [(each.page_content.strip(), each.metadata["page_number"]) for each in pages] == [
        ("It begins.", 1),
        ("It ends.", 2),
    ]
    write_text(tmp_path / "broken.docx", "no")
    with pytest.warns(RasorWarning, match=r"broken\.docx"):
        assert RasorLoader([tmp_path]).load() == [
            Document(rasor.read_document(lease).text, metadata={"source": str(lease)})
        ]
