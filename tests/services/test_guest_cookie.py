"""The routes that keep a guest in a cookie."""

from http.cookies import SimpleCookie

import aiohttp
import pytest

from roundtrip.gateway.guest_cookie import NAME


@pytest.fixture
async def ask(stack):
    async with aiohttp.ClientSession(stack.web, cookie_jar=aiohttp.DummyCookieJar()) as http:

        async def ask(method, body=None, **headers):
            async with http.request(method, "/guest", data=body, headers=headers) as response:
                cookie = SimpleCookie(response.headers.get("Set-Cookie", "")).get(NAME)
                return response, cookie, await response.text()

        yield ask


async def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_gives_its_token_back(
    stack, connect, ask
):
    token = (await connect(stack)).token
    _, cookie, _ = await ask("PUT", "a-secret", Authorization=f"Bearer {token}")
    assert [cookie[each] for each in ("httponly", "samesite", "path")] == [True, "Strict", "/guest"]
    assert not cookie["secure"]
    assert int(cookie["max-age"]) == pytest.approx(180 * 86_400, abs=600)

    response, _, _ = await ask("POST", Cookie=f"{NAME}={cookie.value}")
    assert await response.json() == {"token": token, "transfer": "a-secret"}
    assert response.headers["Cache-Control"] == "no-store"
    assert token not in (await ask("GET", Cookie=f"{NAME}={cookie.value}"))[2]

    over_tls = stack.web.replace("http:", "https:")
    assert (await ask("PUT", Authorization=f"Bearer {token}", Origin=over_tls))[1]["secure"]
    _, cleared, _ = await ask("DELETE")
    assert (cleared.value, cleared["max-age"], cleared["path"]) == ("", "0", "/guest")


async def test_bad_requests_set_no_cookie_and_get_no_token(stack, connect, ask):
    token = (await connect(stack)).token
    signed = {"Authorization": f"Bearer {token}", "Cookie": f"{NAME}={token}~"}
    for status, attempt in (
        (401, ask("PUT")),
        (401, ask("PUT", Authorization=f"Bearer {token}x민")),
        (400, ask("PUT", b"a; Path=/\xff", **signed)),
        (400, ask("PUT", "a" * 65, **signed)),
        (204, ask("POST")),
        (204, ask("POST", Cookie=f"{NAME}=not-a-token")),
        *(
            (403, ask(each, Origin="http://other.invalid", **signed))
            for each in ("PUT", "POST", "DELETE")
        ),
    ):
        response, cookie, text = await attempt
        assert (response.status, cookie) == (status, None)
        assert token not in text
