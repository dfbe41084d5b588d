"""What a browser has fetched to show a game, but for the art that follows."""

from tests.page.art_files import art_files

FIRST_LOAD_BYTES = 150_000
SIZES = "performance.getEntries().map((each) => [each.name, each.encodedBodySize ?? 0])"


async def check_first_load(page):
    sizes, art = await page.evaluate(SIZES), tuple(art_files())
    assert 50_000 < sum(size for name, size in sizes if not name.endswith(art)) < FIRST_LOAD_BYTES
