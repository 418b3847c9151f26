"""A request for each route, which runs as it stands."""

import json
from typing import Any, NamedTuple

_LEASE = "The tenant is Mara Keane. The rent is $1,850 a month. The lease ends on 31 March 2030."
_QUESTION = "When does the lease end?"
_FIELDS = {"tenant": "Who is the tenant?", "rent": {"question": "What is the rent?", "type": "money"}}
_RENT = {"text": "$1,850", "start": 38, "end": 44, "score": 1, "sentence": "The rent is $1,850 a month."}
_DOCUMENTS = [{"text": _LEASE, "metadata": {"client": "acme"}}, {"text": "The lease ends in May.", "id": 2}]


class Example(NamedTuple):
    body: dict[str, Any] | str | None = None  # a text stands for a file
    query: dict[str, str] | None = None


EXAMPLES = {
    "/ask": Example({"question": _QUESTION, "context": _LEASE}),
    "/ask/file": Example(_LEASE, {"name": "lease.txt", "question": _QUESTION}),
    "/ask/index": Example({"question": _QUESTION, "top_k": 3}),
    "/search": Example({"query": "end of lease", "context": _DOCUMENTS, "where": {"client": "acme"}}),
    "/extract": Example({"fields": _FIELDS, "documents": [_LEASE]}),
    "/extract/file": Example(_LEASE, {"name": "lease.txt", "fields": json.dumps(_FIELDS)}),
    "/learn": Example({"fields": _FIELDS, "examples": [{"document": _LEASE, "fields": {"rent": "1850"}}]}),
    "/learn/report": Example({"lessons": "what /learn gave"}),
    "/fields": Example('tenant = "Who is the tenant?"\nrent = { question = "What is the rent?", type = "money" }'),
    "/table": Example({"fields": _FIELDS, "records": [{"source": "lease.txt", "fields": {"rent": _RENT}}]}),
    "/tag": Example({"text": _LEASE}),
    "/tag/file": Example(_LEASE, {"name": "lease.txt"}),
    "/read": Example({"context": f"# Lease\n\n{_LEASE}"}),
    "/read/file": Example("item,price\nkettle,40", {"name": "prices.csv"}),
    "/read/index": Example({"document": 0}),
    "/": Example({"inputs": {"question": _QUESTION, "context": _LEASE}}),
    "/health": Example(),
}
