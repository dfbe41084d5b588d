"""The release's client renames and moves a guest while old and new replicas run side by side."""

import asyncio
import contextlib

import pytest
from tests.released.deployment import Deployment
from tests.released.installations import TIMEOUT_S, TODAY

from roundtrip.client import Client, Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TOKEN


async def test_a_guest_is_renamed_and_moved_and_never_lost(tmp_path):
    with contextlib.closing(Deployment(tmp_path)) as deployment:
        deployment.replicas = [
            each for each in deployment.replicas if each.service in ("gateway", "matchmaking")
        ]
        deployment.start()
        gateway, matchmaker = deployment.replicas[:2]
        new, old = deployment.gateways
        await asyncio.to_thread(gateway.replace, TODAY)

        async with asyncio.timeout(TIMEOUT_S), Client(old, nickname="Before") as released:
            async with Client(new, token=released.token) as left, Client(new) as moved:
                secret = (await released.create_transfer()).secret
                assert (await left.renew_guest("After")).nickname == "After"
                assert (await moved.redeem_transfer(secret)).nickname == "After"
                with pytest.raises(Refused) as ended:
                    await left.wait_until(lambda: False)
                assert ended.value.code == REFUSAL_CODE_BAD_TOKEN
                assert (await left.get_transfer(secret)).redeemed

            await asyncio.to_thread(matchmaker.replace, TODAY)
            async with Client(old, token=moved.token) as through_old:
                await through_old.renew_guest()
            async with Client(new, token=through_old.token) as through_new:
                assert (await through_new.renew_guest()) == moved.player
