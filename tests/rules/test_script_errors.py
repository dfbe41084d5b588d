import random
from pathlib import Path

import pytest

from roundtrip.tools.script.runner import Failure, run_file, run_script

TRAVEL, HIGHWAY = "game travel;seats 2;", "game highway;seats 2;"
SCRIPTS = Path(__file__).parent / "scripts"


def run(statements):
    return run_script(statements.replace(";", "\n"))


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        ("seats 2", "the first statement must be `game`"),
        ("game chess", "'chess' is not one of travel, highway"),
        ("game travel victory=timed", "'victory=timed' is not NAME=VALUE for any of: minutes"),
        ("game travel board=mine", "'mine' is not a value of board"),
        ("game highway speed=9", "'speed=9' is not NAME=VALUE for any of: victory"),
        ("game highway victory=luck", "'luck' is not a value of victory"),
        ("game highway minutes=9", "'9' is not a value of minutes"),
        ("game highway minutes=10.5", "'10.5' is not a value of minutes"),
        ("game travel;set P1 cash 1", "the second statement must be `seats`"),
        ("game travel;seats 5", "'5' is not from 2 to 4"),
        (TRAVEL + "dice 1 2;set P1 cash 1", "`set` must come before play begins"),
        (TRAVEL + "set clock 1500", "the clock must be below the hard stop"),
        (TRAVEL + "set P1 bot;set P2 bot", "one seat must stay human"),
        (TRAVEL + "set P1 stranded 3", "'3' is not from 0 to 2"),
        (TRAVEL + "set city 0 P1 0", "square 0 is not a city"),
        (TRAVEL + "dice 1 7", "'7' is not from 1 to 6"),
        (TRAVEL + "card joker", "'joker' is not one of"),
        (TRAVEL + "wait 0.0001", "is not a time in seconds"),
        (TRAVEL + "refused P3 roll", "'p3' is not a seat of this game"),
        (TRAVEL + "refused P1 dance", "'dance' is not one of"),
        (TRAVEL + "refused P1 fly home", "'home' is not a whole number"),
        (TRAVEL + "P1 roll twice", "'twice' is one word too many"),
        (TRAVEL + "P1 offer P2 give=1 give=2", "give is given twice"),
        (TRAVEL + "expect P1 cash", "a number is missing"),
        (TRAVEL + "expect " + "x" * 2000, "over 2000 characters"),
        (HIGHWAY + "set clock 2100", "the clock must be below the hard stop"),
        (HIGHWAY + "set P1 resting 0", "'0' is not from 1 to 2"),
        (HIGHWAY + "set deed 4 P1", "square 4 is not a deed"),
        (HIGHWAY + "set chip atlantis P1 0", "'atlantis' is not a site"),
        (HIGHWAY + "refused P1 sell 1 keep=", "is not NAME=VALUE"),
        (HIGHWAY + "refused P1 sell 1 keep=busan,", "'' is not the name of a site"),
        (HIGHWAY + "refused P1 fly 1", "'fly' is not one of"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_with_its_cause(statements, cause):
    failure = run(statements)
    assert failure.line == statements.count(";") + 1
    assert failure.cause.startswith("cannot read the line: ")
    assert cause in failure.cause


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        (TRAVEL + "expect P1 cash 1", "expected 1, found 1000"),
        (TRAVEL + "expect left 19.5", "expected 19.5, found 20"),
        (TRAVEL + "expect ranks 1 1", "expected 1 1, found the game running"),
        (TRAVEL + "P1 roll", "expected a queued roll, found none"),
        (TRAVEL + "wait 20", "expected a queued roll, found none"),
        (TRAVEL + "refused P1 roll", "expected a refusal, found the command taken"),
        (TRAVEL + "P2 roll", "expected the command to be taken, found it refused: not_your_turn"),
        (TRAVEL + "P1 leave;P2 leave;expect left 20", "expected 20, found the game closed"),
        (HIGHWAY + "dice 1 3;P1 roll", "expected a queued card, found none"),
        (HIGHWAY + "expect chip busan P2", "expected P2, found none"),
    ],
)
def test_a_line_that_is_untrue_says_what_was_found(statements, cause):
    assert run(statements + ";expect P1 cash 7") == Failure(statements.count(";") + 1, cause)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_case_spacing_line_ends_and_a_bom_make_no_difference(encoding, tmp_path):
    text = "GAME  Highway\tSalary=Claim # 주석\r\n\r\nSeats 2\r\n set chip BUSAN p2 0\r\n"
    file = tmp_path / "windows.game"
    file.write_bytes((text + "expect chip Busan P2\r\nexpect fund 1\r\n").encode(encoding))
    assert run_file(file) == Failure(6, "expected 1, found 0")


def test_a_file_that_is_missing_or_holds_no_game_fails(tmp_path):
    assert run_file(tmp_path / "missing.game").cause.startswith("cannot read the file")
    assert run_file(tmp_path).cause.startswith("cannot read the file")
    assert run("# only a comment").cause.startswith("cannot read the file")


def test_no_mangled_script_makes_the_runner_raise():
    rng = random.Random(1)
    texts = [path.read_text(encoding="utf-8") for path in sorted(SCRIPTS.glob("*.game"))]
    scripts = [
        [line.split() for line in text.splitlines() if line and line[0] != "#"][:60]
        for text in texts
    ]
    lines = [line for script in scripts for line in script]
    words = sorted({word for line in lines for word in line})
    odd = ["", "0", "-1", "9" * 400, "4294967296", "1e9", "٣", "²", "P0", "=", ",", "\0", "\ud800"]
    failures = 0
    for _ in range(2000):
        script = [list(line) for line in rng.choice(scripts)]
        for _ in range(rng.randint(1, 3)):
            line = rng.choice(script)
            at = rng.randrange(len(line))
            if rng.random() < 0.3:
                script.insert(rng.randrange(len(script)), list(rng.choice(lines)))
            else:
                word = rng.choice(rng.choice((words, odd)))
                line[at] = rng.choice((word, word, line[at] + word, f"{line[at]} {word}"))
        if failure := run_script("\n".join(" ".join(line) for line in script)):
            failures += 1
            assert 1 <= failure.line <= len(script)
            assert failure.cause.isprintable()
    assert 1500 < failures < 2000
