"""Writes the tables of docs/settings.md from the model. With --check, fails if they are old."""

import sys
from pathlib import Path

from pydantic import SecretStr

from roundtrip.runtime.settings import Settings
from roundtrip.tools.stack.settings import StackSettings

PAGE = Path(__file__).parent.parent / "docs" / "settings.md"
MARK = "<!-- The rest is written by `make generate`. -->\n"


def table(model: type[Settings], names: list[str]) -> str:
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name in names:
        field = model.model_fields[name]
        default = None if field.default_factory else field.default
        if isinstance(default, SecretStr):
            default = default.get_secret_value()
        if isinstance(default, bool):
            default = str(default).lower()
        shown = "" if default in (None, "") else f"`{default}`"
        rows.append(f"| `{name}` | {shown} | {' '.join((field.description or '').split())} |")
    return "\n".join(rows)


def main() -> None:
    own = [name for name in StackSettings.model_fields if name not in Settings.model_fields]
    found = PAGE.read_text(encoding="utf-8")
    wanted = (
        f"{found.partition(MARK)[0]}{MARK}\n"
        f"## Settings of the services\n\n{table(Settings, list(Settings.model_fields))}\n\n"
        f"## Settings of `roundtrip up` only\n\n{table(StackSettings, [*own, 'grpc_port'])}\n"
    )
    if "--check" not in sys.argv:
        PAGE.write_text(wanted, encoding="utf-8")
    elif found != wanted:
        sys.exit("docs/settings.md is out of date, so run `make generate`.")


if __name__ == "__main__":
    main()
