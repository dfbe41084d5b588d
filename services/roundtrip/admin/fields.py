"""The kinds of field that many of the API's messages have: days, times, limits and text."""

import contextlib
import datetime
import re
import unicodedata

from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from roundtrip.refusal import Refused
from roundtrip.v1 import backend_pb2
from roundtrip.v1 import refusal_pb2 as codes

DAY_MS = 86_400_000
MOST_TEXT_LENGTH = 2048

_NAME = re.compile(r"[\w.@-]{1,40}")
_DEFAULT_LIMIT = 50
_MOST_LIMIT = 200
_EPOCH = datetime.date(1970, 1, 1)


def check_texts(request: Message) -> None:
    """Refuses text that is too long, or has the NUL that PostgreSQL cannot take."""
    for field, value in request.ListFields():
        values = list(value) if field.is_repeated else [value]
        if hasattr(value, "values") and field.is_repeated:  # A map.
            values += value.values()
        for each in values:
            if isinstance(each, Message):
                check_texts(each)
            elif isinstance(each, str) and len(each) > MOST_TEXT_LENGTH:
                raise Refused(codes.REFUSAL_CODE_TOO_LONG, field=field.name, most=MOST_TEXT_LENGTH)
            elif isinstance(each, str) and "\0" in each:
                raise Refused(codes.REFUSAL_CODE_MALFORMED, field=field.name)


def read_limit(limit: int) -> int:
    if limit > _MOST_LIMIT:
        raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="limit", most=_MOST_LIMIT)
    return limit or _DEFAULT_LIMIT


def read_position(text: str, field: str = "after") -> int:
    """The number in a request's `after`, or in a row's id."""
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field=field)
    return int(text)


def read_name(text: str) -> str:
    """A credential's or a webhook's."""
    name = unicodedata.normalize("NFKC", text).strip().lower()
    if not _NAME.fullmatch(name):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="name")
    return name


def read_day(text: str, field: str) -> int:
    with contextlib.suppress(ValueError):
        if (day := datetime.date.fromisoformat(text.strip())) >= _EPOCH:
            return (day - _EPOCH).days
    raise Refused(codes.REFUSAL_CODE_MALFORMED, field=field)


def day_text(day: int) -> str:
    return (_EPOCH + datetime.timedelta(day)).isoformat()


def timestamp(at_ms: int | None) -> Timestamp | None:
    if at_ms is None:
        return None
    return Timestamp(seconds=at_ms // 1000, nanos=at_ms % 1000 * 1_000_000)


def to_json(message: Message) -> str:
    """A backend may have no protobuf library to supply the defaults, so it is sent every field."""
    return json_format.MessageToJson(
        message,
        indent=None,
        always_print_fields_with_no_presence=message.DESCRIPTOR.file is backend_pb2.DESCRIPTOR,
    )


def folded(text: str) -> str:
    """As names are compared: without case, width, composition or repeated spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
