"""Builds the browser page and the console into a wheel, so that running the wheel needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install serves from the work tree, where `make` builds the page.
        if version == "editable":
            return
        npm = shutil.which("npm")
        if npm is None or shutil.which("node") is None:
            raise SystemExit("Building the page needs Node 20 or later: install it, with npm.")
        web = Path(self.root, "services", "web")
        if not _is_installed(web):
            subprocess.run([npm, "ci", "--include=dev"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
        build_data["artifacts"].append("/services/roundtrip/gateway/page")
        build_data["artifacts"].append("/services/roundtrip/admin/console")


def _is_installed(web: Path) -> bool:
    installed = web / "node_modules" / ".package-lock.json"
    wanted = web / "package-lock.json"
    return installed.is_file() and installed.stat().st_mtime >= wanted.stat().st_mtime
