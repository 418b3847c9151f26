import httpx
from tagged import PAIRS

from rasor import Tagger


def test_texts_and_files_are_tagged_if_there_is_a_tagger(start_server, address):
    (text, spans), tagging = PAIRS[0], start_server(tagger=Tagger.train(PAIRS))
    for reply in (
        httpx.post(f"{tagging}/tag", json={"text": text}),
        httpx.post(f"{tagging}/tag/file?name=a.html", content=f"<p>{text}</p>"),
    ):
        assert [(each["start"], each["end"], each["type"]) for each in reply.json()["entities"]] == spans
    refused = httpx.post(f"{address}/tag", json={"text": text})
    assert (refused.status_code, "--tagger" in refused.json()["error"]) == (404, True)
