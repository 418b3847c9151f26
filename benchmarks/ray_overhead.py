"""`rasor extract` on a Ray cluster beside a local run, on generated invoices with eight fields.

python benchmarks/ray_overhead.py HOST:PORT

Start the cluster locally, with all the cores. Two sizes part the cost of starting from that of a document.
"""

import argparse
import tempfile
from pathlib import Path

from fields import EIGHT_FIELDS, run_extract, write_invoices
from machine import describe_cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("--documents", type=int, nargs=2, default=[100, 600])
    arguments = parser.parse_args()
    few, many = arguments.documents
    print(describe_cpu())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folders = [write_invoices(scratch, count) for count in (few, many)]
        for title, flags in {"local": [], "on Ray": ["--ray", arguments.address]}.items():
            short, long = (run_extract(EIGHT_FIELDS, folder, scratch, *flags)[0] for folder in folders)
            each = (long - short) / (many - few)
            print(
                f"{title}: {short:.1f} s and {long:.1f} s; {short - few * each:.1f} s to start, then {each:.3f} s each"
            )


if __name__ == "__main__":
    main()
