import json
from collections import Counter
from importlib import resources

import pytest

from roundtrip.catalogue.i18n import LANGUAGES, PLACEHOLDER, Translator, load_templates
from roundtrip.games.registry import GAMES, load_game
from roundtrip.refusal import code_name
from roundtrip.v1.games_pb2 import GameEvent, Move
from roundtrip.v1.gateway_pb2 import Emoticon
from roundtrip.v1.refusal_pb2 import RefusalCode
from roundtrip.v1.table_pb2 import BotLevel, Event, Result

ENGLISH, KOREAN = load_templates("en"), load_templates("ko")


def placeholders(template):
    return set(PLACEHOLDER.findall(template))


def words_of(enum):
    prefix = enum.keys()[0].removesuffix("UNSPECIFIED")
    return [name.removeprefix(prefix).lower() for name in enum.keys()[1:]]


def messages_by_key():
    """Every event and move, under the key of its sentence."""
    found = {f"event.{each.name}": each.message_type for each in Event.DESCRIPTOR.fields}
    del found["event.game"]
    for sort, envelope in (("event", GameEvent), ("move", Move)):
        for game in envelope.DESCRIPTOR.fields:
            for kind in game.message_type.fields:
                found[f"{game.name}.{sort}.{kind.name}"] = kind.message_type
    return found


def test_both_languages_have_the_same_keys_and_placeholders():
    assert ENGLISH.keys() == KOREAN.keys()
    assert [key for key in ENGLISH if placeholders(ENGLISH[key]) != placeholders(KOREAN[key])] == []
    assert [key for key in ENGLISH if bool(ENGLISH[key]) != bool(KOREAN[key])] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_is_in_two_parts(language):
    parts = (resources.files("roundtrip.catalogue") / language).iterdir()
    keys = Counter(key for part in parts for key in json.loads(part.read_text(encoding="utf-8")))
    assert [key for key, count in keys.items() if count > 1] == []


def test_every_refusal_event_move_and_prompt_has_a_line():
    wanted = {
        *(f"refusal.{code_name(code)}" for code in RefusalCode.values()),
        *messages_by_key(),
        *(f"{name}.prompt.{kind}" for name in GAMES for kind in load_game(name).prompts),
        *(f"result.{word}" for word in words_of(Result.Reason)),
        *(f"margin.{word}" for word in words_of(Result.Margin)),
        *(f"level.{word}" for word in words_of(BotLevel)),
        *(f"emoticon.{word}" for word in words_of(Emoticon)),
    }
    assert wanted - ENGLISH.keys() == set()


def test_templates_name_only_fields_that_their_messages_have():
    for key, message in messages_by_key().items():
        named = {path.split(".")[0] for path, _ in placeholders(ENGLISH[key])}
        assert named <= set(message.fields_by_name), key


@pytest.mark.parametrize(
    ("amount", "english", "korean"),
    [(0, "₩0", "0원"), (75, "₩75,000", "7.5만원"), (-15000, "−₩15,000,000", "−1,500만원")],
)
def test_money_counts_thousands_of_won(amount, english, korean):
    assert [Translator(language, {}).money(amount) for language in ("en", "ko")] == [
        english,
        korean,
    ]
