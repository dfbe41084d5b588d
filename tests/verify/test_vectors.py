import hashlib
import hmac
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.verify.vectors import DOCS, FILES, VECTORS, changed

from roundtrip.catalogue.i18n import load_templates
from roundtrip.table import rng
from roundtrip.tools.verify.check import check
from roundtrip.tools.verify.derivation import Numbers
from roundtrip.tools.verify.file import MOST_BYTES, read_replay
from roundtrip.tools.verify.verdict import Fault, Verdict
from roundtrip.v1.room_pb2 import Room


def finding_of(data):
    try:
        fields = {"verdict": "matches", **vars(check(read_replay(data)))}
    except Fault as fault:
        fields = vars(fault)
    return {name: value for name, value in fields.items() if value}


@pytest.mark.parametrize("name", FILES)
def test_each_file_gets_its_finding(name):
    data, finding = FILES[name]
    assert finding_of(data) == finding


def test_a_file_over_the_limit_is_not_parsed():
    assert finding_of(bytes(MOST_BYTES + 1)) == {"verdict": "too_big", "count": 64}


def test_every_verdict_has_a_vector_and_a_sentence():
    covered = {case["finding"]["verdict"] for case in VECTORS["cases"]}
    assert covered - {"matches"} == set(Verdict) - {Verdict.TOO_BIG}
    assert {f"dice.{verdict}" for verdict in Verdict} <= load_templates("en").keys()


@pytest.mark.parametrize("vector", VECTORS["numbers"])
def test_the_table_and_the_checker_give_the_published_numbers(vector):
    seed, wanted = bytes.fromhex(vector["seed"]), (vector["value"], vector["counter_after"])
    state = Room.RngState(seed=seed, salt=vector["salt"], counter=vector["counter"])
    assert (rng.below(state, vector["bound"]), state.counter) == wanted
    numbers = Numbers(seed)
    numbers.salt, numbers.counter = vector["salt"], vector["counter"]
    assert (numbers.below(vector["bound"]), numbers.counter) == wanted


def test_the_worked_example_is_right_and_is_the_game_of_the_vectors():
    doc = (DOCS / "dice.md").read_text(encoding="utf-8")
    seed = bytes.fromhex(re.search(r"^seed +(\w+)$", doc, re.MULTILINE)[1])
    assert f"commitment  {hashlib.sha256(seed).hexdigest()}" in doc
    row = r"^\| (\d) \|(?: `(\w+)`)? \| `(\w{8})` \| (\d+) \| (\d) \| (\d) \|"
    results = []
    for counter, salt, head, value, bound, result in re.findall(row, doc, re.MULTILINE):
        assert (
            hmac.digest(seed, int(counter).to_bytes(8) + salt.encode(), "sha256")[:4].hex() == head
        )
        assert (int(head, 16), int(value) % int(bound)) == (int(value), int(result))
        results.append(int(result))
    replay = read_replay(changed({}).encode())
    began, bots, _, humans, drew = (e for update in replay.updates[:3] for e in update.events)
    dice = (bots.rolled.first, bots.rolled.second, humans.rolled.first, humans.rolled.second)
    card = list(replay.board.cards).index(drew.drew.card)
    assert results == [began.began.seat - 1, *(die - 1 for die in dice), card]


def paths(value, prefix=""):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield f"{prefix}{key}"
            yield from paths(inner, f"{prefix}{key}/")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("seat"), inner),
    max_leaves=3,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(paths(VECTORS["replay"]))), ANY_JSON)
def test_any_value_anywhere_gets_a_verdict(path, value):
    assert finding_of(changed({path: value}).encode())["verdict"] in {"matches", *Verdict}
