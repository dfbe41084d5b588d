"""Nicknames, the word list and links, without a stack."""

import unicodedata

import pytest

from roundtrip.catalogue.i18n import LANGUAGES, load_templates
from roundtrip.gateway.links import mask_links
from roundtrip.nicknames import told_apart, without_number
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.errors import CannotRun
from roundtrip.words.nickname_rules import NicknameRules
from roundtrip.words.word_file import load_reserved_names, load_word_list

WORDS = load_word_list(None)
RULES = NicknameRules(WORDS, load_reserved_names(), 20)


def verdict(nickname):
    try:
        RULES.check(nickname)
    except Refused as refused:
        return code_name(refused.code)
    return "taken"


def verdicts(nicknames):
    return {each: verdict(each) for each in nicknames}


def test_a_name_that_draws_nothing_is_blank():
    names = [
        *"\u2065\u3164\uffa0\u115f\u2800\u00ad\u034f\u17b4\u180e\ufe0f\ufff0\ufffc\ue000\u0378",
        *("\U000e0001", "\U000e0fff", "\U0001d159", "\U0001d173", "\u0301\u0301", "\u3000\u200b"),
    ]
    assert verdicts(names) == dict.fromkeys(names, "blank_text")


def test_no_name_poses_as_staff_or_a_bot():
    names = [
        *(
            "운영자",
            "운 영 자",
            "[운영자]민수",
            "ㅇㅜㄴㅇㅕㅇㅈㅏ",
            "운\u200b영자",
            "관리자1",
            "쉬운 봇",
        ),
        *("BOT", "bot", "B.O.T", "B0T", "ВОТ", "ＢＯＴ", "𝐁𝐎𝐓", "ʙᴏᴛ", "Hard bot", "HardBot"),
        *("Admin", "аdmіn", "ADMlN", "admin_7", "Ádmin", "[GM] Kim", "Moderator"),
        *(
            "운 영자님",
            "운영 자님",
            "관리 자입니다",
            "공식운 영자",
            "운영 자민수",
            "봇",
            "봇1",
            "쉬운봇",
        ),
        *("봇입니다", "ADMINKIM", "theadmin", "sysadmin", "Admins", "ProBot", "BÖT", "Bột bot"),
    ]
    assert verdicts(names) == dict.fromkeys(names, "nickname_reserved")


def test_real_names_are_taken_as_they_are():
    names = [
        *("민수", "김봇물", "로봇왕", "ㅋㅋㅋ", "시발점", "さくら", "ボブ", "山田 太郎"),
        *("👨‍👩‍👧", "❤️", "🇰🇷", "1️⃣", "🫩", "José", "محمد", "สมชาย", "अनु", "Иван", "#1234", "^_^"),
        *("Abbott", "Robot", "Botond", "Badminton", "Stafford", "Scunthorpe", "Matsushita"),
        *(
            "봇치",
            "또봇",
            "RoBot",
            "Boter",
            "gming",
            "Bột",
            "BỘT",
            "Staffer",
            "Vlad Minsk",
            "Padmini",
        ),
    ]
    for language in map(load_templates, LANGUAGES):
        moods, animals = (language[f"nickname.{x}"].split(", ") for x in ("moods", "animals"))
        names += [f"{mood} {animal}" for mood in moods for animal in animals]
    assert verdicts(names) == dict.fromkeys(names, "taken")
    assert list(map(RULES.check, names)) == names


@pytest.mark.parametrize(
    "pair",
    [
        *(("민수", other) for other in ("민수", "민 수", "민\u200b수", "민수\u3164", "ㅁㅣㄴㅅㅜ")),
        *(
            ("Mina", other)
            for other in ("mina", "MINA", "Міnа", "Ｍｉｎａ", "Mína", "rnina", "Mlna")
        ),
        ("BOB", "B0B"),
        ("カナ", "力ナ"),
    ],
)
def test_like_names_are_told_apart(pair):
    first, second = told_apart(pair)
    assert (first, second) == (pair[0], f"{pair[1]}\u00a0(2)")
    assert without_number(second) == pair[1]


def test_only_like_names_get_a_number_and_no_number_is_given_twice():
    different = ["민수", "민서", "Mina", "Nina", "ハル", "バル", "🐶", "🐱"]
    assert told_apart(different) == different
    assert told_apart(["민수", "민수 (2)", "민수"])[2] == "민수\u00a0(3)"


def test_a_listed_word_is_found_in_any_disguise():
    lines = [
        *(
            "시발",
            "시 발",
            "시.발",
            "시1발",
            "시—발",
            "시ㅋ발",
            "시\u200b발",
            "ㅅㅣㅂㅏㄹ",
            "ㅅㅣ 바ㄹ",
            "ㅅl발",
        ),
        *(
            "아시발진짜",
            "시 발놈아",
            "ㅆㅣㅂㅏㄹ",
            "ㅅ ㅂ",
            "ㅋㅋㅅㅂ",
            "개 새 끼 야",
            "시발 점심",
            "시발점 시발",
        ),
        unicodedata.normalize("NFD", "병신"),
        *("fuck", "F U C K", "f.u.c.k", "fuuuuck", "ｆｕｃｋ", "fυсk", "ⓕⓤⓒⓚ", "fück", "xfuckx"),
        *("SHIT!", "sh1t", "$hit", "sh!t", "s h i t s", "BigShit", "shit같네", "cunt2", "a55hole"),
    ]
    assert [each for each in lines if not WORDS.has_match(each)] == []
    assert verdicts(["시1발", "xfuckx"]) == dict.fromkeys(
        ["시1발", "xfuckx"], "nickname_not_allowed"
    )


def test_ordinary_words_are_left_alone():
    lines = [
        *(
            "시발점",
            "여기가 시발역이에요",
            "다시 발견했어",
            "도시 발전",
            "즉시발송",
            "3시 발표",
            "김 씨 발언",
        ),
        *(
            "시바람",
            "시바견",
            "질병 신고",
            "무지개색 기린",
            "옷 벗고",
            "다시 팔아요",
            "다시ㅋㅋ발견",
        ),
        *("Scunthorpe", "shiitake", "Matsushita", "it's hit", "was hit", "sniggers", "wristwatch"),
        *("I wish it", "pussycat", "this hit", "₩ 455,000", "👨‍👩‍👧 é"),
    ]
    assert list(map(WORDS.mask, lines)) == lines


MASKED = {
    "병 신이냐": "* *이냐",
    "병 신같은": "* *같은",
    "병 신들한테": "* *들한테",
    "개 새끼가": "* **가",
    "지 랄하네": "* *하네",
    "지 랄하지마ㅋㅋ": "* *하지마ㅋㅋ",
    "시 발이네": "* *이네",
    "motherfu cker": "******** ****",
    "시발지랄": "****",
    "시발전부": "**전부",
    "시발차라리": "**차라리",
    "시발점심": "**점심",
    "병신고자": "**고자",
    "시팔아": "**아",
    "씨팔자식": "**자식",
    "졌다시발": "졌다**",
    "여기존나비싸": "여기**비싸",
    "도시발놈": "도***",
    "9시발놈": "9***",
    "18시발": "18**",
    "ㅅㅂㅅㅂ": "****",
    "ㅋㅋㅅㅂㅋㅋ": "ㅋㅋ**ㅋㅋ",
    "ㅈㄹㄴㄴ": "**ㄴㄴ",
    "shitting shithole dumbshit slutty": "******** ******** ******** ******",
    "shitlord": "****lord",
    "wh'ore, who.re": "******, ******",
}


def test_a_particle_or_part_of_an_exception_does_not_hide_a_word():
    assert {each: WORDS.mask(each) for each in MASKED} == MASKED


def test_table_talk_is_left_alone():
    lines = [
        *(
            "도시팔래",
            "도시팔까요",
            "도시팔자",
            "내도시팔아",
            "혹시팔래요",
            "역시팔",
            "부산시팔았어요",
        ),
        *(
            "민수씨팔아요",
            "민수 씨 팔아요",
            "민수 씨 팔라고",
            "민수씨팔래요",
            "민수씨벌써",
            "도시발달",
            "기존나라",
        ),
        *(
            "9시발 열차",
            "13시 발이에요",
            "시 발표",
            "시 발표가",
            "병 신고",
            "다시발견했어",
            "도시발전소",
        ),
        *("시발점이었다", "시발점으로", "변화의시발점", "시발역에서", "질병신고자", "요리솜씨발휘"),
        *(
            "ㅂㅂㅅㄱ",
            "ㄱㅅㅂㅂ",
            "ㅈㅅㅂㅂ",
            "ㄱㅅ ㅂㅂ",
            "ㅂㅂㅂㅅㄱ",
            "ㄱㅅㅂㅂㅂ",
            "ㄱㅅㅂㅂㅋㅋ",
        ),
        *("who're you", "Who’re you", "who re-rolled", "a bit cheap", "class hole", "pussy cats"),
    ]
    assert [each for each in lines if WORDS.mask(each) != each] == []


def test_only_the_word_is_masked():
    assert WORDS.mask("아 시 발 진짜, Shit! 시발점") == "아 * * 진짜, ****! 시발점"


def test_links_are_masked_and_other_dots_are_not():
    assert mask_links("여기 https://x.example/a?b=1 로 와") == "여기 *** 로 와"
    for link in (
        "www.spam.example",
        "spam.com",
        "SPAM.CO.KR/x",
        "spam.com으로",
        "ｓｐａｍ．ｃｏｍ",
    ):
        assert "spam" not in mask_links(link).lower()
    for link in ("spam。com", "spam[.]com", "spam.\u200bcom", "203.0.113.5:80", "스팸.한국"):
        assert mask_links(link) == "***"
    plain = "7.5만원, e.g. 1.2.3... 좋아.근데 ㅋㅋ.ㅋ ok...so"
    assert mask_links(plain) == plain


def test_a_domain_that_is_a_word_needs_more_to_be_a_link():
    plain = "ok.so ok.so?? good.game nice.one thanks.you Mr.Kim wait.no.my yes.it:) 2.no"
    assert mask_links(plain) == plain
    links = "example.com bit.ly/x t.me/x foo.kr spam.xyz good.game/x a.one:80 win777.one a.so.kr"
    assert mask_links(links).split() == ["***"] * 9


@pytest.mark.parametrize(
    "saved",
    [
        "바보\ndunce\n!바보온달\n".encode(),
        "# Ours\r\n\r\n 바보 \r\nDUNCE # rude\r\n!바보온달".encode("utf-8-sig"),
        unicodedata.normalize("NFD", '"바보", dunce;\r！바보온달\t').encode(),
    ],
)
def test_an_operators_list_replaces_the_words_however_it_is_saved(tmp_path, saved):
    (tmp_path / "words.txt").write_bytes(saved)
    words = load_word_list(tmp_path / "words.txt")
    assert (
        words.mask("바 보 dunces 바보온달 ours rude shit") == "* * ****** 바보온달 ours rude shit"
    )


def test_an_operators_list_keeps_the_exceptions_and_may_be_empty(tmp_path):
    (tmp_path / "words.txt").write_text("시발\n*cunt*\n시발역")
    assert load_word_list(tmp_path / "words.txt").mask("시발점 Scunthorpe 시발역") == (
        "시발점 Scunthorpe ***"
    )
    (tmp_path / "words.txt").write_text("")
    assert load_word_list(tmp_path / "words.txt").mask("시발") == "시발"


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("바보".encode("cp949"), "not UTF-8"),
        ("dunce".encode("utf-16-le"), "not UTF-8"),
        (b"dunce\n***", "line 2: '\\*\\*\\*' is not a word"),
        (b"x" * 101, "line 1: a word has at most 100"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_cause(tmp_path, saved, cause):
    (tmp_path / "words.txt").write_bytes(saved)
    with pytest.raises(CannotRun, match=cause):
        load_word_list(tmp_path / "words.txt")
