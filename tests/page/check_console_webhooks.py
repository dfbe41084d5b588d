"""An owner adds a webhook in the console, sees a delivery fail, and sends it again."""

import pytest
from playwright.async_api import expect
from tests.admin.backend.receiver import open_receiver
from tests.services.gameplay import sit_down

from roundtrip.v1.webhooks_pb2 import ListWebhooksRequest


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_delivery_is_inspected_and_sent_again(
    admin_stack, owner, open_console, connect, tmp_path, language
):
    console = await open_console(admin_stack, owner, language=language)
    texts = console.texts

    async def check(name):
        await console.page.screenshot(path=tmp_path / f"{name}.png", animations="disabled")
        await console.check_screen()

    async with open_receiver() as receiver:
        await console.open("/webhooks")
        await console.press("webhooks.add")
        await console.field("operators.name").fill("my-app")
        await console.field("webhooks.url").fill(receiver.url)
        await console.field("event.game.began").check()
        await check("add")
        await console.button("webhooks.add", console.dialog).click()
        receiver.secret = await console.dialog.locator("input[readonly]").input_value()
        await console.page.keyboard.press("Escape")

        receiver.status = 503
        room_id = await sit_down([await connect(admin_stack)], bots=1)
        await expect(console.rows("HTTP 503", texts["delivery.state.pending"])).to_be_visible()
        await check("list")
        await console.button("event.game.began", console.main).click()
        await expect(console.main.locator("pre")).to_contain_text(room_id)
        receiver.status = 200
        await console.act("delivery.resend")
        await expect(console.rows("HTTP 200").first).to_be_visible()
        sent = len(receiver.requests)
        await console.act("delivery.resend")
        assert len({event["id"] for event in await receiver.wait_for(sent + 1)}) == 1
        await check("delivery")

    await console.open("/webhooks")
    await console.press("webhooks.edit")
    await console.field("event.game.ended").check()
    await console.button("webhooks.save", console.dialog).click()
    await expect(console.dialog.locator("input[readonly]")).to_have_value(receiver.secret)
    await console.page.keyboard.press("Escape")
    [webhook] = (await owner.call(ListWebhooksRequest())).webhooks
    assert (webhook.url, webhook.types) == (receiver.url, ["game.began", "game.ended"])
    await console.act("webhooks.remove")
    await expect(console.rows()).to_have_count(0)
