"""The signing key file and an issuer's JWK Set, as operators write them."""

import hashlib
import json
import time
from pathlib import Path

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from jwt.algorithms import ECAlgorithm, OKPAlgorithm, RSAAlgorithm
from structlog.testing import capture_logs

from roundtrip.gateway import issuer_keys
from roundtrip.gateway.tokens import Tokens
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.v1.table_pb2 import Player

KEY = "k" * 32
COMMENT = "# The keys that sign guests' tokens, newest first."
GUEST = Player(id="guest-0001", nickname="민아")
RSA_KEY = rsa.generate_private_key(65537, 2048)
EC_KEY = ec.generate_private_key(ec.SECP256R1())
ED_KEY = ed25519.Ed25519PrivateKey.generate()
RSA_JWK = RSAAlgorithm.to_jwk(RSA_KEY.public_key(), as_dict=True) | {"kid": "one"}
EC_JWK = ECAlgorithm.to_jwk(EC_KEY.public_key(), as_dict=True) | {"kid": "one"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "keys"


def guests_with(file, *lines, encoding="utf-8"):
    file.write_text("\n".join(lines), encoding=encoding)
    return Tokens(Settings(signing_key_file=file))


def issuer_with(file, keys):
    file.write_text(keys if isinstance(keys, str) else json.dumps({"keys": keys}))
    return Tokens(Settings(guests=False, issuer="app", issuer_keys_file=file))


def app_token(key, algorithm, kid="one"):
    claims = {"iss": "app", "aud": "roundtrip", "sub": "user", "exp": time.time() + 600}
    return jwt.encode(claims, key, algorithm, {"kid": kid} if kid else {})


def accepts(tokens, token):
    try:
        return bool(tokens.check(token))
    except Refused:
        return False


@pytest.mark.parametrize(
    "comment", [COMMENT, "#", f" \u200b{COMMENT}", f"#{'o' * 32}", f"// {COMMENT}", f"; {COMMENT}"]
)
def test_a_comment_never_signs(file, comment):
    token = guests_with(file, comment, "", KEY, comment).sign(GUEST)

    assert jwt.decode(token, KEY, ["HS256"])["sub"] == GUEST.id


def test_a_token_that_a_comment_signed_is_accepted_only_when_the_file_says_so(file):
    claims = {"iss": "roundtrip", "sub": GUEST.id, "name": GUEST.nickname, "exp": 2**32}
    key_id = hashlib.sha256(COMMENT.encode()).hexdigest()[:8]
    token = jwt.encode(claims, COMMENT, "HS256", {"kid": key_id})
    plain = guests_with(file, COMMENT, KEY)
    lenient = guests_with(file, COMMENT, f"accept: {COMMENT}", KEY)

    with capture_logs() as logs:
        assert [accepts(plain, token), accepts(plain, token)] == [False, False]
    assert [each["line"] for each in logs] == [1]
    assert lenient.check(token).player == GUEST
    assert accepts(plain, lenient.sign(GUEST))


@pytest.mark.parametrize(
    ("lines", "encoding", "cause"),
    [
        ([COMMENT, f"accept: {KEY}"], "utf-8", "no key to sign with"),
        ([COMMENT, KEY, "old:"], "utf-8", "line 3: a key needs at least 32"),
        (["-----BEGIN OPENSSH PRIVATE KEY-----", KEY], "utf-8", "line 1.*not PEM"),
        ([f"\x1b[32m{COMMENT}\x1b[0m", KEY], "utf-8", "line 1.*colour codes"),
        ([KEY], "utf-16", "not UTF-8"),
        ([COMMENT, KEY], "utf-16-be", "not UTF-8"),
    ],
)
def test_a_faulty_key_file_is_refused_with_the_cause(file, lines, encoding, cause):
    with pytest.raises(CannotRun, match=cause):
        guests_with(file, *lines, encoding=encoding)


@pytest.mark.parametrize(
    ("key", "kind", "algorithm"),
    [
        (RSA_KEY, RSAAlgorithm, "RS256"),
        (EC_KEY, ECAlgorithm, "ES256"),
        (ED_KEY, OKPAlgorithm, "EdDSA"),
    ],
)
def test_a_private_key_works_by_its_public_half_with_a_warning(file, key, kind, algorithm):
    with capture_logs() as logs:
        tokens = issuer_with(file, [kind.to_jwk(key, as_dict=True)])

    assert accepts(tokens, app_token(key, algorithm))
    assert ["private" in each["event"] for each in logs] == [True]


def test_a_key_allows_the_algorithm_that_it_names_or_else_all_of_its_kind(file):
    signed = [app_token(RSA_KEY, each) for each in ("RS256", "PS256", "RS512")]

    open_key = issuer_with(file, [RSA_JWK])
    assert [accepts(open_key, each) for each in signed] == [True, True, True]
    named = issuer_with(file, [RSA_JWK | {"alg": "PS256"}])
    assert [accepts(named, each) for each in signed] == [False, True, False]


def test_keys_may_share_an_id_and_unusable_ones_are_left_out(file):
    other = ECAlgorithm.to_jwk(ec.generate_private_key(ec.SECP256R1()).public_key(), as_dict=True)
    tokens = issuer_with(file, [7, other | {"kid": "one"}, EC_JWK, RSA_JWK | {"use": "enc"}])

    assert accepts(tokens, app_token(EC_KEY, "ES256"))
    assert accepts(tokens, app_token(EC_KEY, "ES256", kid=None))
    assert not accepts(tokens, app_token(EC_KEY, "ES256", kid="two"))
    assert not accepts(tokens, app_token(RSA_KEY, "RS256"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('{"keys": [\n{"kty": "RSA"},\n]}', r"not JSON at line [23]"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps(RSA_JWK), 'must be {"keys"'),
        ([], "1 to 100 keys"),
        ([{"kty": "oct", "k": "c2VjcmV0"}], "key 1 is a shared secret"),
        ([RSA_JWK | {"alg": "none"}], 'key 1 needs an "alg" among RS256'),
        ([RSA_JWK | {"kid": ["one"]}], 'a string for "kid"'),
        ([EC_JWK | {"x": "AAAA"}, {}], 'key 1 has a missing or damaged "x".*key 2 .*"kty"'),
    ],
    ids=range(8),
)
def test_a_faulty_set_is_refused_with_the_cause(file, keys, cause):
    with pytest.raises(CannotRun, match=cause):
        issuer_with(file, keys)


def test_a_new_set_that_is_unreadable_at_first_is_read_later(file, monkeypatch):
    tokens = issuer_with(file, [EC_JWK])
    old, new = app_token(EC_KEY, "ES256"), app_token(RSA_KEY, "RS256")
    monkeypatch.setattr(issuer_keys, "RETRY_S", 0)
    file.write_text(json.dumps({"keys": [RSA_JWK]}))

    def deny(_):
        raise PermissionError(13, "Permission denied")

    # Root, who may be running this, reads a file whatever its mode.
    with monkeypatch.context() as patch, capture_logs() as logs:
        patch.setattr(Path, "read_bytes", deny)
        assert [accepts(tokens, old), accepts(tokens, new)] == [True, False]

    assert [each["cause"] for each in logs] == ["Permission denied"]
    assert [accepts(tokens, old), accepts(tokens, new)] == [False, True]
