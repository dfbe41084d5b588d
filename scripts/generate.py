"""Generates roundtrip.v1 from proto/. With --check, fails if the committed code differs."""

import argparse
import os
import sys
import tempfile
from importlib import resources
from pathlib import Path

from grpc_tools import protoc

ROOT = Path(__file__).parent.parent
PROTOS = ROOT / "proto"
PACKAGE = ROOT / "services" / "roundtrip" / "v1"


def generate() -> dict[str, str]:
    """The text of each file that the package should have."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    protos = sorted(PROTOS.rglob("*.proto"))
    services = [path for path in protos if "\nservice " in path.read_text(encoding="utf-8")]
    includes = [f"-I{PROTOS}", f"-I{resources.files('grpc_tools') / '_proto'}"]
    with tempfile.TemporaryDirectory() as out:
        for sources, outputs in (
            (protos, [f"--python_out={out}", f"--mypy_out=quiet:{out}"]),
            (services, [f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}"]),
        ):
            if protoc.main(["protoc", *includes, *outputs, *map(str, sources)]):
                sys.exit("protoc failed")
        made = Path(out, "roundtrip", "v1").iterdir()
        files = {path.name: path.read_text(encoding="utf-8") for path in made}
    return files | {"__init__.py": '"""Generated from proto/ by `make generate`."""\n'}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    wanted = generate()
    PACKAGE.mkdir(exist_ok=True)
    found = {path.name: path.read_text(encoding="utf-8") for path in PACKAGE.glob("*.py*")}
    stale = sorted(name for name in wanted | found if wanted.get(name) != found.get(name))
    if check and stale:
        sys.exit(f"Out of date, so run `make generate`: {', '.join(stale)}")
    for name in stale:
        if name in wanted:
            (PACKAGE / name).write_text(wanted[name], encoding="utf-8")
        else:
            (PACKAGE / name).unlink()


if __name__ == "__main__":
    main()
