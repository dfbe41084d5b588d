"""The six services together. These tests share one file so that they share their stacks."""

import asyncio
import json
import re
from pathlib import Path

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from tests.admin.browser import open_browser
from tests.admin.operators import Operator
from tests.cli.commands import run
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal, sit_down
from tests.stored.snapshots import fill_store, finish, load
from typer.testing import CliRunner

from roundtrip.admin.backfill import Backfill
from roundtrip.admin.build import HANDLERS
from roundtrip.admin.indexer import Indexer
from roundtrip.admin.roles import ACCESS
from roundtrip.bus.events import EVENTS, stored_event
from roundtrip.bus.operator_connection import connect_as_operator
from roundtrip.cli.admin import admin as admin_command
from roundtrip.gateway.routes import METHODS as PUBLIC_METHODS
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.events import now_ms
from roundtrip.runtime.rpc import method_of, path_of
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import PHASE_CLOSED

ROOT = Path(__file__).parents[2]
ROLES = ("viewer", "moderator", "owner")
SERVICES = {method_of(request).containing_service for request in HANDLERS}
REQUESTS = {x.name: GetMessageClass(x.input_type) for each in SERVICES for x in each.methods}
MANUAL = "".join(
    (ROOT / f"docs/{x}.md").read_text("utf-8") for x in ("admin", "moderation", "backend")
)
LEAST_ROLES = {
    method: role
    for role, row in re.findall(rf"(?m)^\| ({'|'.join(ROLES)}) \|(.*)", MANUAL)
    for method in re.findall(r"`([A-Z]\w+)`", row)
}
"""As the manual has them."""
FOR_SERVERS = set(re.findall(r"`([A-Z]\w+)`", re.search(r"(?m)^\| server \|.*", MANUAL)[0]))
LEAST_ROLES = dict.fromkeys(FOR_SERVERS, "owner") | LEAST_ROLES


async def code_of(attempt):
    try:
        await attempt
    except Refused as refused:
        return refused.code
    return None


async def command(stack, *arguments):
    """Runs `roundtrip admin` in this process, and returns what it printed."""
    arguments = [*arguments, "--data", str(stack.data_dir.path)]
    runner = CliRunner()
    done = await asyncio.to_thread(runner.invoke, admin_command, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


async def test_no_role_can_do_more_than_its_share(admin_stack, owner):
    assert REQUESTS.keys() == LEAST_ROLES.keys()
    assert set(REQUESTS.values()) == HANDLERS.keys() == ACCESS.keys()
    async with open_browser(admin_stack.admin.console) as browser:
        for at, role in enumerate(ROLES):
            operator = await owner.colleague(f"a-{role}", role)
            await browser.post("/sign-in", json.dumps({"key": operator.key}))
            share = {name for name, least in LEAST_ROLES.items() if ROLES.index(least) <= at}
            assert set((await operator.call(api.GetOperatorRequest())).methods) == share
            for name, request in REQUESTS.items():
                code = await code_of(operator.call(request()))
                assert (code == codes.REFUSAL_CODE_ROLE_TOO_LOW) == (name not in share), name
                assert code != codes.REFUSAL_CODE_INTERNAL, name
                if name not in share:
                    assert (await browser.call(request())).status == 403, name
            log = await owner.call(api.ListAuditEntriesRequest(operator=f"a-{role}", limit=200))
            denied = {each.method for each in log.entries if each.outcome == "role_too_low"}
            assert denied == REQUESTS.keys() - share
        server = await owner.colleague("a-server", "server")
        assert (await browser.post("/sign-in", json.dumps({"key": server.key}))).status == 403
    for name, request in REQUESTS.items():
        code = await code_of(server.call(request()))
        assert (code == codes.REFUSAL_CODE_ROLE_TOO_LOW) == (name not in FOR_SERVERS), name


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_no_token_and_no_public_port_reaches_any_method(admin_stack, owner, connect):
    token = (await connect(admin_stack)).token
    revoked = await owner.colleague("revoked", "owner")
    await owner.call(api.RevokeCredentialRequest(name="revoked"))
    as_owner = {"authorization": f"Bearer {owner.key}"}
    async with (
        open_browser(admin_stack.admin.console) as console,
        open_browser(admin_stack.web) as page,
        grpc.aio.insecure_channel(admin_stack.grpc) as gateway,
    ):
        for request in REQUESTS.values():
            for key in ("", token, revoked.key):
                code = await code_of(Operator(admin_stack, key).call(request()))
                assert code == codes.REFUSAL_CODE_BAD_KEY
                assert (await console.call(request(), Authorization=f"Bearer {key}")).status == 401
            path = path_of(method_of(request))
            assert path not in PUBLIC_METHODS
            assert (await page.call(request(), **as_owner)).status in (404, 405)
            with pytest.raises(grpc.aio.AioRpcError) as failed:
                await gateway.unary_unary(path)(b"", metadata=[*as_owner.items()], timeout=30)
            assert failed.value.code() == grpc.StatusCode.UNIMPLEMENTED


async def test_a_game_is_indexed_with_its_players_chat_and_trades(
    admin_stack, owner, connect, tmp_path
):
    pair = [await connect(admin_stack, nickname=name) for name in ("하늘", "<b>Sea</b>")]
    sky = pair[0]
    for client in pair:
        await client.join_queue("travel", 2, humans_only=True)
    for client in pair:
        await client.wait_for_update(lambda it: all(seat.connected for seat in it.table.seats))
    room_id = sky.state.room_id
    await sky.say("=비밀 <i>")
    await finish(sorted(pair, key=lambda client: client.state.update.own.seat))
    await sky.renew_guest("바다")

    async def indexed():
        found = await owner.call(api.FindGamesRequest(player_id=sky.player.id))
        names = {seat.occupant.player.nickname for game in found.games for seat in game.seats}
        return names == {"바다", "<b>Sea</b>"} and found.games[0].ending and found.games

    [game] = await eventually(indexed)
    assert (game.room_id, game.kind, game.ending) == (room_id, "rated", "last_standing")
    assert 0 <= now_ms() - game.began_at.ToMilliseconds() < 180_000
    moderator = await owner.colleague("reader", "moderator")
    [line] = (await moderator.call(api.GetGameChatRequest(room_id=room_id))).lines
    assert (line.line.player.nickname, line.line.say.text) == ("하늘", "=비밀 <i>")
    trade = (await moderator.call(api.GetGameTradesRequest(room_id=room_id))).trades[0]
    assert (trade.proposer, trade.receiver, trade.terms.give_cash > 0) == (1, 2, True)
    log = await owner.call(api.ListAuditEntriesRequest(room_id=room_id))
    assert [(each.operator, each.method, each.outcome) for each in log.entries] == [
        ("reader", "GetGameTrades", "done"),
        ("reader", "GetGameChat", "done"),
    ]

    found = json.loads(await command(admin_stack, "--json", "players", "find", "하늘"))
    assert [(each["id"], each["nickname"]) for each in found["players"]] == [
        (sky.player.id, "바다")
    ]
    listed = await command(admin_stack, "games", "list", "--player", sky.player.id, "--json")
    assert [each["room_id"] for each in json.loads(listed)["games"]] == [room_id]
    stats = json.loads(await command(admin_stack, "stats", "--json"))
    assert sum(day["tickets"] for day in stats["days"]) >= 2
    for arguments, wanted in (
        (["stats"], "last_standing"),
        (["stats", "--csv", "players"], "바다"),
        (["players", "show", sky.player.id], "하늘"),
        (["games", "show", room_id], "<b>Sea</b>"),
        (["games", "chat", room_id], "=비밀 <i>"),
        (["games", "trades", room_id], f"seat 1: cash {trade.terms.give_cash}"),
        (["credentials", "list"], "reader"),
        (["audit", "--operator", "reader"], "GetGameChat"),
    ):
        assert wanted in await command(admin_stack, *arguments), arguments
    await command(admin_stack, "games", "replay", room_id, "--output", str(tmp_path / "replay"))
    assert run("verify", tmp_path / "replay").returncode == 0


async def test_a_live_room_is_listed_and_closed(admin_stack, owner, connect):
    player = await connect(admin_stack, nickname="Lingering")
    room_id = await sit_down([player], bots=1)

    async def is_counted():
        stats = await owner.call(api.GetStatsRequest())
        return stats.players_online and stats.games_running

    await eventually(is_counted)
    assert room_id in await command(admin_stack, "rooms", "list", "lingering")
    assert "is closed" in await command(admin_stack, "rooms", "close", room_id)

    await player.wait_for_update(lambda update: update.table.phase == PHASE_CLOSED)

    async def ending():
        return (await owner.call(api.GetGameRecordRequest(room_id=room_id))).game.ending

    assert await eventually(ending) == "closed"


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_the_command_line_names_causes_and_keeps_text_as_text(admin_stack, owner, tmp_path):
    key = (await command(admin_stack, "credentials", "create", "kim", "--role", "viewer")).strip()
    await refusal(owner.call(api.RevokeCredentialRequest(name="\x9b2J\u202e")))
    for flags in ([], ["--json"]):
        printed = await command(admin_stack, "audit", "--limit", "1", *flags)
        assert "2J" in printed
        assert printed.isascii()

    server = ["--server", admin_stack.admin.address]
    assert run("admin", *server, "stats", ROUNDTRIP_ADMIN_KEY=key).returncode == 0
    (tmp_path / "key").write_text(key)
    as_kim = ["--key-file", str(tmp_path / "key")]
    for arguments, cause in (
        ([*server, *as_kim, "audit"], "Your role does not allow that"),
        ([*server, *as_kim, "stats", "--from", "soon"], "not a valid from_day"),
        ([*server, "stats"], "A key is needed"),
        (["--server", admin_stack.grpc, *as_kim, "stats"], "is not the admin service"),
        (["--server", "http://nowhere", "stats"], "is not HOST:PORT"),
        ([*server, *as_kim, "players", "find", "\udcb9"], "not in this terminal's encoding"),
        (["--data", str(tmp_path), "stats"], "is not running on"),
    ):
        with pytest.raises(CannotRun, match=cause):
            CliRunner().invoke(admin_command, arguments, catch_exceptions=False)


async def test_what_was_stored_before_any_event_is_indexed(admin_stack, local, connect):
    """A released store, and a game whose events this database never sees."""
    stored = load(ROOT / "tests/stored/store-1.json.gz")
    await fill_store(admin_stack.nats_url, stored["messages"])
    pair = [await connect(admin_stack) for _ in range(2)]
    traded_id = await sit_down(pair)
    await finish(pair)
    local.now_ms = now_ms()

    async with connect_as_operator(Settings(nats=admin_stack.nats_url)) as bus:
        local.connect(bus)
        for _ in range(2):
            await Backfill(local.context, Indexer(local.context, EVENTS, stored_event)).run_once()
        trades = (await local.call(api.GetGameTradesRequest(room_id=traded_id))).trades

    assert trades[0].terms.give_cash > 0
    [mina] = (await local.call(api.FindPlayersRequest(text="민아"))).players
    games = (await local.call(api.FindGamesRequest(player_id=mina.id))).games
    endings = {game.room_id: (game.kind, game.ending) for game in games}
    assert endings.pop(stored["finished"]["room_id"]) == ("rated", "last_standing")
    assert (list(endings.values()), mina.games) == ([("unrated", "")], 2)
    for room_id, was in stored["running"].items():
        record = await local.call(api.GetGameRecordRequest(room_id=room_id))
        assert [seat.occupant.player.id for seat in record.game.seats] == was["players"]
        chat = await local.call(api.GetGameChatRequest(room_id=room_id))
        assert [each.line.say.text for each in chat.lines] == ["안녕"]
