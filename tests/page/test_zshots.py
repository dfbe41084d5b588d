import pytest
from tests.page.test_controls import *
from tests.page.scripted_game import *
for n in [n for n in dir() if n.startswith("test_")]: del globals()[n]
SIZES={"s":(360,560),"p":(390,844),"l":(844,390),"d":(1280,720)}
async def shot(game,name):
    page=game.user.page
    for k,(w,h) in SIZES.items():
        await page.set_viewport_size({"width":w,"height":h}); await page.wait_for_timeout(150)
        await page.screenshot(path=f"/tmp/controls-shots/{k}-{game.user.language}-{name}.png", animations="disabled")
    await page.set_viewport_size(SMALL_PHONE)
@pytest.mark.parametrize("lang",["en","ko"])
async def test_shots(start, lang, stack, open_browser, connect):
    g=await start("travel",seats=4,language=lang); u=g.user
    up=await g.skip_to(with_two_cities("build"), buy_two_cities)
    o=await g.offer(RIVAL, USER, give_cash=60, take=[cities(up)[1]])
    await g.rival.say("Deal? It is a good one"); await shot(g,"01build")
    await u.press("chat"); await shot(g,"02chat")
    await g.skip_to(lambda u: u.table.prompt.kind == "buy" and u.table.prompt.seat != USER)
    await u.press("chat"); await shot(g,"03offer")
    await g.reply(USER,"decline",o)
    await g.skip_to(asked("roll"))
    await u.press("sheet.trades"); await u.press("trade.more"); await shot(g,"04form")
    await u.press("upcoming.show"); await shot(g,"05ahead")
    await g.give_away_cash(USER, RIVAL); await g.skip_to(asked("debt")); await shot(g,"06debt")
@pytest.mark.parametrize("lang",["en","ko"])
async def test_hw(start, lang, stack, open_browser, connect):
    g=await start("highway",seats=2,language=lang,options={"salary":"claim"}); u=g.user
    await g.skip_to(lambda x: asked("roll")(x) and chips(x)==12, build_chips)
    await u.page.locator(".square").nth(list(g.update.game.highway.owners).index(USER)).click(); await shot(g,"07deed")
    await g.skip_to(asked("debt")); await u.press("highway.keep.all"); await shot(g,"08sale")
    g=await start_game(stack,open_browser,connect,"highway",seats=4,language=lang,options={"salary":"claim"}); u=g.user
    await g.skip_to(lambda x: asked("build")(x) and x.game.highway.unclaimed, lambda x: build_chips(x) if x.game.highway.unclaimed else default(x)); await shot(g,"09build")
    await g.skip_to(asked("roll"),build_chips); await u.press("upcoming.show"); await shot(g,"10ahead")
