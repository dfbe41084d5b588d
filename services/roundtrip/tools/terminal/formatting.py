"""Messages as sentences. It knows no game: it finds each one's words by the protos' names.

Besides the shared keys, the terminal's part of the catalogue has two sorts that show any message:
`field.<Message>.<field>` is a phrase for a field that is set, and `each.<Message>.<field>` is a
line for every item of a list. Either may leave out the message. A field with neither is not shown.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from roundtrip.catalogue.i18n import Translator, enum_word
from roundtrip.catalogue.results import explain_result
from roundtrip.refusal import code_name
from roundtrip.v1.games_pb2 import Board, GameView
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.table_pb2 import Choice, Event, Occupant, Plan, Result

_BOT_LEVELS = 3


def for_room(i18n: Translator, board: Board, plan: Plan, room_id: str = "") -> Translator:
    """The number before a nickname is how a seat is typed, and cannot be imitated."""
    names = dict(enumerate(format_occupants(i18n, plan.occupants, room_id), 1))
    return replace(
        i18n, board=board, seat_name=lambda seat: f"P{seat} {names.get(seat, '')}".strip()
    )


def unwrap(envelope: Message, oneof: str = "game") -> tuple[str, Message]:
    """The name and value of a oneof's field; nothing, if it is unset or newer than this client."""
    name = envelope.WhichOneof(oneof) if oneof in envelope.DESCRIPTOR.oneofs_by_name else None
    return (name, getattr(envelope, name)) if name else ("", Event.Plain())


def format_occupants(
    i18n: Translator, occupants: Iterable[Occupant], room_id: str
) -> Iterator[str]:
    """Bots have the same names as on the page: see its ui/occupant.tsx."""
    names, levels = i18n.fill("bot.names").split(", "), list[int]()
    for occupant in occupants:
        if occupant.HasField("player"):
            yield occupant.player.nickname
            continue
        index = sum(room_id.encode()) + occupant.bot + levels.count(occupant.bot) * _BOT_LEVELS
        levels.append(occupant.bot)
        name = names[index % len(names)]
        yield i18n.fill("terminal.named_bot", name=name, level=enum_word(occupant, "bot"))


def format_refusal(i18n: Translator, refusal: Refusal) -> str:
    general = f"refusal.{code_name(refusal.code)}"
    detail = refusal.arguments.get("limit") or refusal.arguments.get("reason")
    key = i18n.first(f"{general}.{detail}", general) or "refusal.unspecified"
    return i18n.fill(key, dict(refusal.arguments))


def format_chat(i18n: Translator, line: ChatLine) -> str:
    text = line.say.text or i18n.fill(f"emoticon.{enum_word(line.say, 'emoticon')}")
    return i18n.fill("terminal.chat", nickname=line.player.nickname, text=text)


def format_event(i18n: Translator, event: Event) -> str:
    """Empty if it is not worth a sentence."""
    kind, values = unwrap(event, "kind")
    if kind == "game":
        game, message = unwrap(event.game)
        kind, values = unwrap(message, "kind")
        stems = [f"{game}.event.{kind}"]
    else:
        stems = [f"{i18n.board.game}.{kind}", f"event.{kind}"]
    reason = getattr(values, "reason", "")
    if not (key := i18n.first(*(f"{stem}.{reason}" for stem in stems), stems[-1])):
        return ""
    sentence = i18n.fill(key, values)
    return sentence[:1].upper() + sentence[1:]


def format_choice(i18n: Translator, choice: Choice) -> str:
    notes = [
        *([i18n.fill("terminal.cost", choice)] if choice.cost else []),
        *([i18n.fill("terminal.proceeds", choice)] if choice.proceeds else []),
        *phrases(i18n, choice.preview),
    ]
    return _format_move(i18n, choice.move) + (f" ({', '.join(notes)})" if notes else "")


def format_result(i18n: Translator, result: Result) -> Iterator[str]:
    yield explain_result(i18n, result)
    for standing in result.standings:
        line = i18n.fill("terminal.standing", standing)
        if standing.worth and standing.worth == standing.cash + standing.land + standing.buildings:
            line += " = " + " + ".join(
                f"{i18n.fill_for_game(f'result.part.{part}')} {i18n.money(getattr(standing, part))}"
                for part in ("cash", "land", "buildings")
            )
        margin = i18n.fill_for_game(f"margin.{enum_word(standing, 'margin')}")
        yield f"  {line} ({margin})" if margin else f"  {line}"


def format_view(i18n: Translator, view: GameView) -> Iterator[str]:
    _, shown = unwrap(view)
    for field, _ in shown.ListFields():
        yield from _items(i18n, shown, field)
    yield from phrases(i18n, shown)


def format_seat(i18n: Translator, view: GameView, seat: int) -> list[str]:
    """A seat's line, in a game whose view lists its `players`."""
    _, shown = unwrap(view)
    for field, _ in shown.ListFields():
        if field.name == "players":
            return list(_items(i18n, shown, field))[seat - 1 : seat]
    return []


def phrases(i18n: Translator, message: Message) -> Iterator[str]:
    for field, value in message.ListFields():
        if key := _key(i18n, "field", field):
            yield i18n.fill(key, message)
        elif field.message_type and not _key(i18n, "each", field):
            for inner in value if field.is_repeated else [value]:
                yield from phrases(i18n, inner)


def _items(i18n: Translator, message: Message, field: FieldDescriptor) -> Iterator[str]:
    """Lists of numbers run side by side, so a line may name the others' items too."""
    if not (key := _key(i18n, "each", field)):
        return
    lists = {each.name: value for each, value in message.ListFields() if each.is_repeated}
    for index, item in enumerate(lists.get(field.name, ())):
        if isinstance(item, Message):
            line = i18n.fill(key, item, index=index, number=index + 1)
            yield ", ".join([line, *phrases(i18n, item)])
        elif item:
            beside = {name: value[index] for name, value in lists.items() if index < len(value)}
            yield i18n.fill(key, beside, index=index, number=index + 1)


def _key(i18n: Translator, sort: str, field: FieldDescriptor) -> str | None:
    name = field.full_name.removeprefix("roundtrip.v1.")
    return i18n.first(f"{sort}.{name}", f"{sort}.{field.name}")


def _format_move(i18n: Translator, move: Message) -> str:
    game, message = unwrap(move)
    kind, values = unwrap(message, "kind")
    return i18n.fill(f"{game}.move.{kind}", values) if kind else ""
