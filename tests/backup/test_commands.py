"""`roundtrip backup` and `restore` on data folders."""

import json
import stat

from tests.backup.scenario import UNHURRIED, play_during, play_on, roundtrip, succeed
from tests.fixtures.stacks import eventually

from roundtrip.mesh.membership import ADMIN, CLOCK, ENGINE, GATEWAY, MATCHMAKING

NEEDED = (GATEWAY, MATCHMAKING, ENGINE, CLOCK, ADMIN)


async def test_a_backup_taken_in_play_restores_into_a_new_folder(stack_factory, connect, tmp_path):
    file, old, new = tmp_path / "backup.zip", tmp_path / "old", tmp_path / "새 50%?"
    with stack_factory(NEEDED, data=old, **UNHURRIED) as stack:
        _, ended, games = await play_during(
            lambda: succeed("backup", file, "--data", old), stack, connect, tables=1
        )
        refused = await roundtrip("restore", file, "--data", old)
        assert refused.stderr.decode() == f"Roundtrip is running on {old}: stop it first.\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    await succeed("restore", "-", "--data", new, stdin=file.read_bytes())

    with stack_factory(NEEDED, data=new, **UNHURRIED) as stack:
        await play_on(stack, connect, ended, games)

        async def counted():
            stats = json.loads((await succeed("admin", "stats", "--json", "--data", new)).stdout)
            return sum(each["games"] for each in stats["games"]) == len([ended, *games])

        await eventually(counted)


async def test_a_backup_replaces_no_file_and_leaves_none_when_it_fails(tmp_path):
    (earlier := tmp_path / "earlier.zip").write_text("kept")

    refused = await roundtrip("backup", earlier, "--data", tmp_path / "misspelt")
    assert refused.stderr.decode() == f"{earlier} exists already: name a new file.\n"
    refused = await roundtrip("backup", tmp_path / "new.zip", "--data", tmp_path / "misspelt")
    assert (refused.returncode, b"has no store" in refused.stderr) == (1, True)

    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(earlier, "kept")]
