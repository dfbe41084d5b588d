"""Reads ProtoJSON that came from outside."""

import json
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

Parsed = TypeVar("Parsed", bound=Message)


def parse_fields(fields: dict[str, Any], message: Parsed, *, skip_unknown: bool = False) -> Parsed:
    """Fills the message from a JSON object. Any fault in that raises ParseError."""
    try:
        # Protobuf raises SystemError for a lone surrogate in a key or an enum's name.
        json.dumps(fields, ensure_ascii=False).encode()
        return json_format.ParseDict(fields, message, ignore_unknown_fields=skip_unknown)
    except UnicodeEncodeError:
        raise json_format.ParseError("Unpaired surrogate") from None
    except (RecursionError, OverflowError) as error:
        raise json_format.ParseError(str(error)) from None
