"""From the bytes of a file to a replay, however an editor has saved it since."""

import json
import re

from google.protobuf import json_format

from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.proto_json import parse_fields
from roundtrip.tools.verify.verdict import Fault, Verdict
from roundtrip.v1.replay_pb2 import Replay

MOST_MIB = 64
MOST_BYTES = MOST_MIB * 2**20
MOST_CARDS = 1000

_FAMILY = "roundtrip-replay-"
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def read_replay(data: bytes) -> Replay:
    """Raises Fault."""
    if len(data) > MOST_BYTES:
        raise Fault(Verdict.TOO_BIG, count=MOST_MIB)
    # A cut can fall inside a letter, and a wrong code page harms only names.
    text = data.decode(json.detect_encoding(data), "replace")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise Fault(_why_not_json(text)) from None
    named = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(named, str) or not named.startswith(_FAMILY):
        raise Fault(Verdict.NO_REPLAY)
    if named != REPLAY_FORMAT:
        raise Fault(Verdict.OTHER_FORMAT)
    try:
        replay = parse_fields(fields, Replay(), skip_unknown=True)
    except json_format.ParseError:
        raise Fault(Verdict.DAMAGED) from None
    if len(replay.board.cards) > MOST_CARDS:
        raise Fault(Verdict.DAMAGED)
    return replay


def _why_not_json(text: str) -> Verdict:
    if f'"{_FAMILY}' not in text:
        return Verdict.NO_REPLAY
    bare = _STRING.sub("", text)
    return Verdict.CUT_SHORT if bare.count("{") > bare.count("}") else Verdict.NOT_JSON
