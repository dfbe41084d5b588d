"""A lobby's code, as people type and paste it."""

import pytest

from roundtrip.refusal import Refused
from roundtrip.room_codes import new_code, read_code
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_CODE


@pytest.mark.parametrize(
    "text",
    [
        "K7M2XQ",
        " k7m 2xq\n",
        "k7m-2xq",
        "K7M–2XQ\u200b",
        "Ｋ７ｍ－２ＸＱ",
        "http://192.168.0.7:8080/r/K7M2XQ",
        "https://play.example.com/r/k7m-2xq/?from=chat#top",
        "play.example.com/r/K7M2XQ",
        "/r/K7M%202XQ",
        "같이 하자! http://bcdfgh:8080/r/K7M2XQ 얼른 와",
    ],
)
def test_a_code_is_read_however_it_is_typed_or_pasted(text):
    assert read_code(text) == "K7M2XQ"


@pytest.mark.parametrize(
    "text", ["", "K7M2X", "K7M2XQQ", "K7M2X*", ">", "http://bcdfgh", "/" * 9999]
)
def test_anything_else_is_a_bad_code(text):
    with pytest.raises(Refused) as caught:
        read_code(text)
    assert caught.value.code == REFUSAL_CODE_BAD_CODE


def test_a_new_code_reads_back():
    assert all(read_code(code.lower()) == code for code in (new_code() for _ in range(200)))
