from pathlib import Path

import pytest

from roundtrip.tools.script.runner import run_file

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.game"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_the_game_goes_as_its_script_says(script):
    assert run_file(script) is None
