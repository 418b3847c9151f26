"""How long a request to /extract/file waits while other clients keep the server busy with their tables.

python benchmarks/short_requests.py FOLDER --sources src ../earlier/src

The folder is as for real_folders.py. Each source tree is served in turn. The timed client sends the folder's smallest
file again and again. The others fill tables as that tree's page does, or with `--batch` send so many files at a
time to /extract.
"""

import argparse
import base64
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
from machine import describe_cpu


@contextmanager
def served(source=None):
    command = [sys.executable, "-m", "rasor", "serve", "--port", "0"]
    environment = os.environ | ({"PYTHONPATH": str(source.resolve())} if source else {})
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.kill()


def extract_one(address, fields, path):
    """The seconds that it took."""
    named, began = {"name": path.name, "fields": json.dumps(fields)}, time.perf_counter()
    httpx.post(f"{address}/extract/file", params=named, content=path.read_bytes(), timeout=None).raise_for_status()
    return time.perf_counter() - began


def extract(address, fields, paths):
    documents = [{"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()} for path in paths]
    httpx.post(f"{address}/extract", json={"fields": fields, "documents": documents}, timeout=None).raise_for_status()


def fill_as_the_page(address, fields, paths, desk):
    def post(route, **request):
        return httpx.post(f"{address}/{route}", timeout=None, **request)

    for path in paths:
        named = {"name": path.name, "desk": desk, "document": path.name, "for_table": True}
        if post("review/add", params=named, content=path.read_bytes()).status_code == 404:
            extract_one(address, fields, path)
    rows = post(
        "review/rows", json={"desk": desk, "fields": fields, "examples": [], "documents": [each.name for each in paths]}
    )
    if rows.status_code != 404:  # a server under --sources may lack the review routes
        rows.raise_for_status()


def keep_busy(address, fields, paths, batch, seed):
    """Until the server is gone."""
    rng = random.Random(seed)
    while True:
        if batch:
            extract(address, fields, rng.sample(paths, batch))
        else:
            fill_as_the_page(address, fields, rng.sample(paths, 4), f"{rng.getrandbits(128):032x}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", type=Path, nargs="+", default=[None], help="default: the installed rasor")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--batch", type=int)
    parser.add_argument("--seconds", type=float, default=45)
    options = parser.parse_args()
    fields = json.loads((options.folder / "expected.json").read_text(encoding="utf-8"))["fields"]
    paths = sorted((options.folder / "documents").iterdir(), key=lambda path: (path.stat().st_size, path))
    print(describe_cpu())
    for source in options.sources:
        with ThreadPoolExecutor(options.clients) as pool, served(source) as address:
            alone = min(extract_one(address, fields, paths[0]) for _ in range(2))
            others = [
                pool.submit(keep_busy, address, fields, paths, options.batch, seed)
                for seed in range(options.clients - 1)
            ]
            seconds, deadline = [], time.perf_counter() + options.seconds
            while time.perf_counter() < deadline:
                seconds.append(extract_one(address, fields, paths[0]))
            for failed in (each for each in others if each.done()):
                failed.result()
        busy = f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s, of {len(seconds)}"
        print(f"{source or 'installed'}: alone {alone:.2f} s; with {options.clients} clients, {busy}")


if __name__ == "__main__":
    main()
