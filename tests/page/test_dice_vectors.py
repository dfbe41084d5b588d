"""The page's checker gets the very files that `roundtrip verify` is tested with."""

import base64
import json
import subprocess

from tests.page.browser_user import WEB
from tests.verify.vectors import FILES, VECTORS

DRIVER = """
import { verify } from "./src/dice/verify";
import { Rng } from "./src/dice/rng";
import { readReplay } from "./src/dice/replay-file";

globalThis.numberOf = ({ seed, salt, counter, bound }) => {
  const bytes = Uint8Array.from(seed.match(/../g), (pair) => parseInt(pair, 16));
  const numbers = Object.assign(new Rng(bytes), { salt, counter });
  return [numbers.below(bound), numbers.counter];
};
globalThis.outcomeOf = async (bytes) => {
  const fields = await readReplay(new Blob([bytes])).then(verify).then(
    (summary) => ({ verdict: "matches", ...summary }),
    (fault) => ({ verdict: fault.verdict ?? String(fault), ...fault.details }),
  );
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
};
"""


def bundled(source):
    esbuild = [WEB / "node_modules" / ".bin" / "esbuild", "--bundle"]
    return subprocess.check_output(esbuild, input=source, cwd=WEB, encoding="utf-8")


async def test_the_page_s_checker_passes_the_vectors(stack, open_browser):
    page = (await open_browser(stack, "/check")).page
    await page.evaluate(bundled(DRIVER))
    assert await page.evaluate("crypto.subtle") is None

    numbers = await page.evaluate("vectors => vectors.map(numberOf)", VECTORS["numbers"])
    assert numbers == [[each["value"], each["counter_after"]] for each in VECTORS["numbers"]]

    for name, (data, outcome) in FILES.items():
        encoded = json.dumps(base64.b64encode(data).decode())
        found = await page.evaluate(
            f"outcomeOf(Uint8Array.from(atob({encoded}), (letter) => letter.charCodeAt(0)))"
        )
        assert found == outcome, name

    too_big = await page.evaluate("outcomeOf(new Uint8Array(64 * 2 ** 20 + 1))")
    assert too_big == {"verdict": "too_big", "count": 64}
