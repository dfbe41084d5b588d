"""The image builds for arm64 if each locked package has a wheel there, or is compiled."""

import json
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tests.deploy.installation import ROOT, run

COMPILED = {"hdrhistogram"}
GLIBC_MINOR = 36
"""That of Debian 12, the image's base."""


def with_dependencies(requirements, extras=()):
    for requirement in map(Requirement, requirements or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": each}) for each in ("", *extras)):
            yield canonicalize_name(requirement.name)
            yield from with_dependencies(metadata.requires(requirement.name), requirement.extras)


def test_each_python_package_has_a_wheel_or_the_build_stage_has_a_compiler(tmp_path):
    platforms = [f"manylinux_2_{minor}_aarch64" for minor in range(17, GLIBC_MINOR + 1)]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    packages = set(with_dependencies(project["dependencies"]))
    assert packages > {"aiohttp", "cryptography", *COMPILED}

    run(
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
        *(f"--platform={each}" for each in [*platforms, "manylinux2014_aarch64"]),
        *("--python-version=3.11", f"--constraint={ROOT}/requirements.lock", f"--dest={tmp_path}"),
        *sorted(packages - COMPILED),
    )

    assert " gcc " in (ROOT / "Dockerfile").read_text().split("\nFROM ")[-2]


def test_each_native_package_of_the_pages_build_is_locked_for_arm64():
    locked = json.loads((ROOT / "services/web/package-lock.json").read_text())["packages"]

    def families(cpu):
        return {
            name.split("linux")[0]
            for name, package in locked.items()
            if package.get("os") == ["linux"] and package.get("cpu") == [cpu]
        }

    assert families("arm64") == families("x64") != set()
