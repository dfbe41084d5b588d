"""The published test vectors as files, and the same game saved in other ways."""

import copy
import json
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
VECTORS = json.loads((DOCS / "dice-vectors.json").read_text(encoding="utf-8"))


def changed(changes):
    replay = copy.deepcopy(VECTORS["replay"])
    for path, value in changes.items():
        *parents, last = (int(part) if part.isdecimal() else part for part in path.split("/"))
        holder = replay
        for parent in parents:
            holder = holder[parent]
        if value is None:
            del holder[last]
        else:
            holder[last] = value
    return json.dumps(replay, ensure_ascii=False)


def _files():
    for case in VECTORS["cases"]:
        text = case["text"] if "text" in case else changed(case["changes"])
        yield case["name"], text.encode(), case["finding"]
    text, matches = changed({}), VECTORS["cases"][0]["finding"]
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949"):
        yield f"saved as {encoding}", text.encode(encoding), matches
    tidied = json.dumps(VECTORS["replay"], indent="\t", sort_keys=True)
    yield "tidied on Windows", tidied.replace("\n", "\r\n").encode(), matches
    whole = text.encode()
    for length in (40, whole.index("미".encode()) + 1, len(whole) // 2, len(whole) - 1):
        yield f"cut at byte {length}", whole[:length], {"verdict": "cut_short"}
    yield "a picture", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {"verdict": "no_replay"}
    yield "nested very deep", b"[" * 100_000, {"verdict": "no_replay"}
    yield "too many cards", changed({"board/cards": ["a"] * 1001}).encode(), {"verdict": "damaged"}


FILES = {name: (data, finding) for name, data, finding in _files()}
"""By name: a file's bytes, and what a checker must find in them."""
