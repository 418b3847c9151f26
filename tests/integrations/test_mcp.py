"""The server, through the official client."""

import os
import sys

import pytest
from document_files import column, write_pdf, write_text
from mcp import Client, StdioServerParameters

from rasor import Document, Index, Reader
from rasor.integrations.mcp import create_server

FIELDS = {"rent": {"question": "What is the rent?", "type": "money"}, "pet": "What is the dog's name?"}


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.fixture
def leases(tmp_path):
    write_text(tmp_path / "leases" / "birch.txt", "The rent is $750.")
    write_pdf(tmp_path / "leases" / "acme.pdf", column("It begins."), column("The rent is $1,900."))
    write_text(tmp_path / "leases" / "broken.docx", "no")
    return tmp_path / "leases"


async def call(server, tool, **arguments):
    """The typed result, or the error's message."""
    async with Client(server) as client:
        result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


async def test_the_command_serves_three_typed_tools_and_nothing_but_the_protocol(leases):
    strays, steps = [], []

    async def on_message(message):
        strays.extend([message] if isinstance(message, Exception) else [])

    async def on_progress(done, total, _):
        steps.append((done, total))

    command = StdioServerParameters(
        command=sys.executable, args=["-m", "rasor", "mcp", str(leases)], env=dict(os.environ)
    )
    async with Client(command, message_handler=on_message) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        asked = await client.call_tool("ask", {"question": "What is the rent for Acme?"})
        filled = await client.call_tool("extract", {"fields": FIELDS}, progress_callback=on_progress)
    assert {name: tool.input_schema["required"] for name, tool in tools.items()} == {
        "ask": ["question"],
        "search": ["query"],
        "extract": ["fields"],
    }
    assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools.values())
    [answer] = asked.structured_content["answers"]
    assert (answer["quote"], answer["source"], answer["place"][:6]) == ("$1,900", str(leases / "acme.pdf"), "page 2")
    assert 0.3 < answer["score"] <= 1
    assert "broken.docx" in asked.structured_content["warnings"][0]
    acme, birch, broken = filled.structured_content["rows"]
    assert [(row["fields"]["rent"]["value"], row["fields"]["pet"]) for row in (acme, birch)] == [
        ("1900", None),
        ("750", None),
    ]
    assert "broken.docx" in broken["error"]
    assert (steps[-1], strays) == ((3, 3), [])


async def test_nothing_outside_its_folders_is_read(leases, reader, tmp_path):
    private = write_text(tmp_path / "private" / "pay.txt", "The salary is $5,000.")
    write_text(leases / ".hidden.txt", private.read_text())
    (leases / "link.txt").symlink_to(private)
    (leases / "linked").symlink_to(private.parent)
    server = create_server(leases, reader=reader)
    for path in (str(private), "../private/pay.txt", "linked/pay.txt", ".hidden.txt"):
        assert "none of this server's documents" in await call(server, "search", query="salary", path=path)
    found = await call(server, "search", query="salary")
    assert found["passages"] == []
    assert sum("leads out of the folders" in each for each in found["warnings"]) == 2
    assert "5,000" not in str(await call(server, "extract", fields={"pay": "What is the salary?"}))


async def test_a_changed_folder_is_read_again_and_extract_goes_on_from_start(leases, reader):
    server = create_server(leases, reader=reader)
    for rent in ("$750", "$1,000"):
        write_text(leases / "birch.txt", f"The rent is {rent}.")
        assert (await call(server, "ask", question="What is the rent?", path="*.txt"))["answers"][0]["quote"] == rent
    first = await call(server, "extract", fields=FIELDS, limit=2)
    rest = await call(server, "extract", fields=FIELDS, start=first["next_start"])
    assert (len(first["rows"]), len(rest["rows"]), rest["documents"], rest["next_start"]) == (2, 1, 3, None)


async def test_extract_gives_rows(leases, reader):
    fields = {"items": {"rows": {"name": "What is the item?", "count": "How many?", "cost": "How much?"}}}
    table = await call(create_server(leases, reader=reader), "extract", fields=fields, text="Tea 2.50\nTotal 2.50")
    [row] = table["rows"][0]["fields"]["items"]
    assert (row["name"]["quote"], row["count"], row["cost"]["quote"]) == ("Tea", None, "2.50")


async def test_an_index_is_filtered_and_followed_and_a_path_reaches_the_folders(leases, reader, tmp_path):
    def build(rent):
        texts = {"cedar": f"The rent is {rent}.", "dune": "The rent is $640. The race is in May."}
        Index.build(
            [Document(text, id=name, metadata={"client": name}) for name, text in texts.items()], tmp_path / "i"
        )

    build("$1")
    server = create_server(leases, tmp_path / "i", reader)
    build("$2")
    [answer] = (await call(server, "ask", question="What is the rent?", where={"client": "cedar"}))["answers"]
    assert (answer["quote"], answer["source"]) == ("$2", "cedar")
    [row] = (await call(server, "extract", fields=FIELDS, where={"client": "dune"}))["rows"]
    assert (row["source"], row["fields"]["rent"]["quote"]) == ("dune", "$640")
    unanswered = await call(server, "ask", question="Who won the race?")
    assert (unanswered["answers"], unanswered["nearest"][0]["source"]) == ([], "dune")
    assert (await call(server, "search", query="rent", path="birch.txt"))["passages"][0]["quote"] == "The rent is $750."


async def test_a_given_text_is_read_and_mistakes_are_explained(reader):
    server = create_server(reader=reader)
    assert (await call(server, "ask", question="Who wrote it?", text="Mara wrote it."))["answers"][0]["quote"] == "Mara"
    assert "no folder and no index" in await call(server, "ask", question="Who wrote it?")
    assert "question is empty" in await call(server, "ask", question=" ", text="Mara wrote it.")
    assert "no type 'cash'" in await call(
        server, "extract", fields={"a": {"question": "Cost?", "type": "cash"}}, text="x"
    )


def test_a_missing_folder_is_refused_at_the_start(rasor, tmp_path):
    assert rasor("mcp", tmp_path / "nowhere").refused("no file or folder")


async def test_examples_teach_and_are_found_only_in_its_folders(reader, tmp_path):
    for number in range(6):
        write_text(
            tmp_path / "slips" / f"{number}.txt", f"Harbour slip\nFee: ${number + 100}.00\nDues: ${number + 700}.50"
        )
    table = "source,fee\n" + "".join(f"{number}.txt,{number + 700}.50\n" for number in range(5))
    write_text(tmp_path / "slips" / "checked.csv", table)
    private = write_text(tmp_path / "private.csv", table)
    server, fields = (
        create_server(tmp_path / "slips", reader=reader),
        {"fee": {"question": "What is the fee?", "type": "money"}},
    )
    rows = [{"source": f"{number}.txt", "fee": number + 700.5} for number in range(5)]
    for examples in (rows, "checked.csv"):
        reply = await call(server, "extract", fields=fields, path="*.txt", examples=examples)
        assert (reply["rows"][0]["checked"], reply["rows"][5]["fields"]["fee"]["value"]) == (["fee"], "705.50")
        assert "5 of 5" in reply["report"]
    for outside in (str(private), "../private.csv"):
        assert "no table" in await call(server, "extract", fields=fields, examples=outside)
    assert "cannot find" in await call(server, "extract", fields=fields, examples=[{"source": str(private), "fee": 1}])
