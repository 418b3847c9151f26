"""Small OLE files ([MS-CFB]), such as Outlook's messages. Each stream must be under 4,096 bytes."""

import struct

NONE, END = 0xFFFFFFFF, 0xFFFFFFFE


def ole_file(tree):
    """`tree` maps names to bytes, or to other trees."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, content, kind=1):
        entry = {"name": name, "kind": kind, "right": NONE, "child": NONE, "start": END, "size": 0}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(content, bytes):
            entry |= {"kind": 2, "start": len(small_chain), "size": len(content)}
            small.extend(padded(content, 64))
            extend_chain(small_chain, len(small) // 64)
            return number
        for child in content.items():
            added = add(*child)
            entries[added]["right"], entry["child"] = entry["child"], added
        return number

    add("Root Entry", tree, kind=5)
    entries[0] |= {"start": 1, "size": len(small)}
    body, chain, starts = b"", [0xFFFFFFFD], []
    for part in (small, numbers(small_chain), b"".join(map(packed, entries))):
        starts.append(len(chain))
        body += padded(part, 512)
        extend_chain(chain, 1 + len(body) // 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += numbers([0, 1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], END, 0, 0])
    return header.ljust(512, b"\xff") + numbers(chain).ljust(512, b"\xff") + body


def extend_chain(chain, length):
    chain += [*range(len(chain) + 1, length), END]


def numbers(values):
    return struct.pack(f"<{len(values)}I", *values)


def padded(content, unit):
    return bytes(content) + bytes(-len(content) % unit)


def packed(entry):
    name = entry["name"].encode("utf-16-le")
    links = (NONE, entry["right"], entry["child"])
    return struct.pack("<64sHBB3I36xIQ", name, len(name) + 2, entry["kind"], 1, *links, entry["start"], entry["size"])


def properties(values, header=8):
    """A message's, recipient's or attachment's folder, from its properties by number."""
    folder = {"__properties_version1.0": bytes(header)}
    for key, value in values.items():
        if isinstance(value, int):
            folder["__properties_version1.0"] += struct.pack("<HH4xQ", 3, key, value)
        else:
            kind = {str: "001F", bytes: "0102", dict: "000D"}[type(value)]
            folder[f"__substg1.0_{key:04X}{kind}"] = value.encode("utf-16-le") if isinstance(value, str) else value
    return folder
