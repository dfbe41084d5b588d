"""Any move, typed by its proto's names: `KIND FIELD=VALUE ...`, or with its values in order."""

import re
import shlex
from collections.abc import Iterator

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from roundtrip.v1.games_pb2 import Board, Move

_Path = tuple[FieldDescriptor, ...]


class MoveSyntaxError(Exception):
    def __init__(self, word: str, form: str) -> None:
        super().__init__(word)
        self.word = word
        self.form = form


def forms(game: str) -> dict[str, str]:
    """How each of a game's moves is typed, by its kind."""
    return {
        kind: " ".join([kind, *map(_blank, _leaves(arguments))])
        for kind, arguments in _kinds(game).items()
    }


def read_move(board: Board, kind: str, text: str) -> Move:
    """`kind` is one of `forms`. Raises Misread."""
    move = Move()
    arguments = getattr(getattr(move, board.game), kind)
    arguments.SetInParent()
    unset = {path[-1].name: path for path in _leaves(arguments.DESCRIPTOR)}
    word = text
    try:
        for word in shlex.split(re.sub(r"\s*([=,])\s*", r"\1", text)):
            name, _, value = word.rpartition("=")
            name = name.rpartition(".")[2].lower().replace("-", "_") or next(iter(unset), "")
            _set(board, arguments, unset.pop(name), value)
    except (KeyError, ValueError, TypeError):
        raise MoveSyntaxError(word, forms(board.game)[kind]) from None
    return move


def _kinds(game: str) -> dict[str, Descriptor]:
    envelope = Move.DESCRIPTOR.fields_by_name.get(game)
    kinds = envelope.message_type.fields if envelope and envelope.message_type else ()
    return {kind.name: kind.message_type for kind in kinds if kind.message_type}


def _leaves(message: Descriptor) -> Iterator[_Path]:
    for field in message.fields:
        if field.message_type:
            yield from ((field, *rest) for rest in _leaves(field.message_type))
        else:
            yield (field,)


def _blank(path: _Path) -> str:
    field = path[-1]
    value = "NAME" if field.type == field.TYPE_STRING else "N"
    return f"{field.name}={value},{value}" if field.is_repeated else f"{field.name}={value}"


def _set(board: Board, message: Message, path: _Path, text: str) -> None:
    *outer, field = path
    for step in outer:
        message = getattr(message, step.name)
    if field.is_repeated:
        values = [_value(board, field, each) for each in text.split(",") if each]
        getattr(message, field.name).extend(values)
    else:
        setattr(message, field.name, _value(board, field, text))


def _value(board: Board, field: FieldDescriptor, text: str) -> int | str:
    """What is on the board may go by its name, if that names one thing."""
    is_text = field.type == field.TYPE_STRING
    ids = {
        key.rpartition(".")[2]
        for key, name in board.names.items()
        if text.casefold() in (name.en.casefold(), name.ko)
    }
    fitting = [each for each in ids if each.isdecimal() != is_text]
    text = fitting[0] if len(fitting) == 1 else text
    return text if is_text else int(text.lower().removeprefix("p"))
