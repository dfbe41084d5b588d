"""Runs session_cases.js, which needs no services."""

import subprocess

from tests.client.scenarios.typescript_driver import HERE, bundle


def test_the_session_against_a_scripted_socket(tmp_path):
    cases = bundle(HERE.parent / "session_cases.js", "node", tmp_path / "cases.cjs")
    ran = subprocess.run(["node", cases], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
