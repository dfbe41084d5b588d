"""Messages as sentences. It knows no game: it finds each one's words by the protos' names.

Besides the shared keys, the terminal's part of the catalogue has two sorts that show any message:
`field.<Message>.<field>` is a phrase for a field that is set, and `each.<Message>.<field>` is a
line for every item of a list. Either may leave out the message. A field with neither is not shown.
"""

from collections.abc import Iterator
from dataclasses import replace

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from roundtrip.catalogue.words import Words
from roundtrip.refusal import code_name
from roundtrip.v1.games_pb2 import Board, GameView
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.table_pb2 import Choice, Event, Occupant, Plan, Result


def at_table(words: Words, board: Board, plan: Plan) -> Words:
    """The number before a nickname is how a seat is typed, and cannot be imitated."""
    names = {seat: tell_occupant(words, each) for seat, each in enumerate(plan.occupants, 1)}
    return replace(
        words, board=board, seat_name=lambda seat: f"P{seat} {names.get(seat, '')}".strip()
    )


def opened(envelope: Message, oneof: str = "game") -> tuple[str, Message]:
    """The name and value of a oneof's field; nothing, if it is unset or newer than this client."""
    name = envelope.WhichOneof(oneof) if oneof in envelope.DESCRIPTOR.oneofs_by_name else None
    return (name, getattr(envelope, name)) if name else ("", Event.Plain())


def tell_occupant(words: Words, occupant: Occupant) -> str:
    if occupant.HasField("player"):
        return occupant.player.nickname
    return words.fill("terminal.bot", level=_word(occupant, "bot"))


def tell_refusal(words: Words, refusal: Refusal) -> str:
    key = words.first(f"refusal.{code_name(refusal.code)}") or "refusal.unspecified"
    return words.fill(key, dict(refusal.arguments))


def tell_chat(words: Words, line: ChatLine) -> str:
    text = line.say.text or words.fill(f"emoticon.{_word(line.say, 'emoticon')}")
    return words.fill("terminal.chat", nickname=line.player.nickname, text=text)


def tell_event(words: Words, event: Event) -> str:
    """Empty if it is not worth a sentence."""
    kind, values = opened(event, "kind")
    if kind == "game":
        return _tell_own(words, "event", event.game)
    keys = [f"event.{kind}"]
    if reason := event.paid.reason:
        keys[:0] = [f"{words.board.game}.paid.{reason}", f"event.paid.{reason}"]
    return words.fill(key, values) if (key := words.first(*keys)) else ""


def tell_choice(words: Words, choice: Choice) -> str:
    notes = [
        *([words.fill("terminal.cost", choice)] if choice.cost else []),
        *([words.fill("terminal.proceeds", choice)] if choice.proceeds else []),
        *phrases(words, choice.preview),
    ]
    return _tell_own(words, "move", choice.move) + (f" ({', '.join(notes)})" if notes else "")


def tell_result(words: Words, result: Result) -> Iterator[str]:
    yield words.fill(f"result.{_word(result, 'reason')}")
    for standing in result.standings:
        margin = words.first(f"margin.{_word(standing, 'margin')}")
        why = f" ({words.fill(margin)})" if margin else ""
        yield f"  {words.fill('terminal.standing', standing)}{why}"


def tell_view(words: Words, view: GameView) -> Iterator[str]:
    _, shown = opened(view)
    for field, _ in shown.ListFields():
        yield from _items(words, shown, field)
    yield from phrases(words, shown)


def tell_seat(words: Words, view: GameView, seat: int) -> list[str]:
    """A seat's line, in a game whose view lists its `players`."""
    _, shown = opened(view)
    for field, _ in shown.ListFields():
        if field.name == "players":
            return list(_items(words, shown, field))[seat - 1 : seat]
    return []


def phrases(words: Words, message: Message) -> Iterator[str]:
    for field, value in message.ListFields():
        if key := _key(words, "field", field):
            yield words.fill(key, message)
        elif field.message_type and not _key(words, "each", field):
            for inner in value if field.is_repeated else [value]:
                yield from phrases(words, inner)


def _items(words: Words, message: Message, field: FieldDescriptor) -> Iterator[str]:
    """Lists of numbers run side by side, so a line may name the others' items too."""
    if not (key := _key(words, "each", field)):
        return
    lists = {each.name: value for each, value in message.ListFields() if each.is_repeated}
    for index, item in enumerate(lists.get(field.name, ())):
        if isinstance(item, Message):
            line = words.fill(key, item, index=index, number=index + 1)
            yield ", ".join([line, *phrases(words, item)])
        elif item:
            beside = {name: value[index] for name, value in lists.items() if index < len(value)}
            yield words.fill(key, beside, index=index, number=index + 1)


def _key(words: Words, sort: str, field: FieldDescriptor) -> str | None:
    name = field.full_name.removeprefix("roundtrip.v1.")
    return words.first(f"{sort}.{name}", f"{sort}.{field.name}")


def _tell_own(words: Words, sort: str, envelope: Message) -> str:
    game, message = opened(envelope)
    kind, values = opened(message, "kind")
    return words.fill(f"{game}.{sort}.{kind}", values) if kind else ""


def _word(message: Message, name: str) -> str:
    """An enum field's value as the catalogue spells it, or its number if that is new to us."""
    number, enum = getattr(message, name), message.DESCRIPTOR.fields_by_name[name].enum_type
    if enum is None or number not in enum.values_by_number:
        return str(number)
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return enum.values_by_number[number].name.removeprefix(prefix).lower()
