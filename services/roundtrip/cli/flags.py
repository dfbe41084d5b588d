"""Turns every field of a settings model into a flag, so that the two cannot drift apart."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer
from pydantic import SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails
from pydantic_settings import SettingsError

from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings

Model = TypeVar("Model", bound=Settings)
Command = TypeVar("Command", bound=Callable[..., None])

_SHORT_NAMES = {"web_port": "--port"}


def with_flags(model: type[Settings]) -> Callable[[Command], Command]:
    """Replaces a command's `**flags` with one option for each field of the model."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        # The fields that a model adds are its command's most useful ones.
        names = sorted(model.model_fields, key=lambda name: name in Settings.model_fields)
        flags = [_parameter(name, model.model_fields[name]) for name in names]
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        return command

    return decorate


def read_settings(model: type[Model], flags: Mapping[str, Any]) -> Model:
    """Flags override `ROUNDTRIP_*` variables. Raises CannotRun."""
    try:
        return model(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        raise CannotRun("; ".join(map(_explain, error.errors()))) from None
    except SettingsError as error:
        raise CannotRun(f"Invalid settings: {error}") from None


def _explain(error: ErrorDetails) -> str:
    cause = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return f"Invalid settings: {cause}"
    name = str(error["loc"][0])
    return f"Invalid {_flag(name)} (ROUNDTRIP_{name.upper()}): {cause}"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    # Values stay text, for the model to check as it checks a variable's.
    kind: Any = str | None
    names = [_flag(name), *filter(None, [_SHORT_NAMES.get(name)])]
    if field.annotation is bool:
        kind, names = bool | None, [f"{_flag(name)}/{_flag(f'no_{name}')}"]
    elif get_origin(field.annotation) in (list, tuple):
        kind = list[str] | None
    option = typer.Option(*names, help=_help(field), metavar=_metavar(field), show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _help(field: FieldInfo) -> str:
    default = field.get_default(call_default_factory=True)
    if default in (None, "", (), []) or isinstance(default, SecretStr):
        return field.description or ""
    return f"{field.description}  [default: {default}]"


def _metavar(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return "|".join(map(str, get_args(field.annotation)))
    return "N" if field.annotation in (int, float) else "TEXT"
