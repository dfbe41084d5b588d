"""A lobby's code, and how it is read back from whatever people type or paste."""

import re
import secrets
import unicodedata
from urllib.parse import unquote

from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_CODE

_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXYZ"
"""Nothing that looks like something else, and no vowels with which to spell a word."""
_LENGTH = 6
_CODE = re.compile(f"[{_ALPHABET}]{{{_LENGTH}}}")
_LINK_PATH = re.compile(r"(?://)?[^/\s]*(/(?!/)[^?#]*)")
_LONGEST_TEXT = 2048


def new_code() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def new_room_id(code: str) -> str:
    """It begins with its lobby's code, so that a room's outcome finds the lobby in one read."""
    return code + new_id()


def code_of_room(room_id: str) -> str:
    return room_id[:_LENGTH]


def read_code(text: str) -> str:
    plain = unicodedata.normalize("NFKC", unquote(text[:_LONGEST_TEXT])).upper()
    readings = [plain]
    if link := _LINK_PATH.search(plain.partition("://")[2] or plain):
        last = link[1].rstrip("/ \r\n").rpartition("/")[2]
        # A link may have been pasted with the rest of its message.
        readings += [last, *last.split()[:1]]
    for reading in readings:
        if _CODE.fullmatch(code := "".join(filter(str.isalnum, reading))):
            return code
    raise Refused(REFUSAL_CODE_BAD_CODE)
