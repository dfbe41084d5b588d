"""Drafts the migration that brings the admin service's database up to its tables in the code."""

import argparse
import subprocess
import sys
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

import roundtrip.admin.build  # noqa: F401  It imports every module that has tables.
from roundtrip.admin.migrations import configuration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("summary", help='Such as "Add reports".')
    summary = parser.parse_args().summary
    with create_engine("sqlite://").begin() as connection:
        config = configuration(connection)
        command.upgrade(config, "head")
        number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
        draft = command.revision(config, summary, autogenerate=True, rev_id=f"{number:04}")
    subprocess.run([Path(sys.executable).with_name("ruff"), "format", draft.path], check=True)


if __name__ == "__main__":
    main()
