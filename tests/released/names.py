"""Prints the public names of the `roundtrip` that this Python has installed, as JSON.

The arguments are the modules to describe.
"""

import ast
import gc
import importlib
import inspect
import json
import pkgutil
import sys
from importlib.metadata import entry_points
from unittest import mock

import typer
from prometheus_client.metrics import MetricWrapperBase
from pydantic_settings import BaseSettings

import roundtrip
from roundtrip.client import Client


def commands():
    (script,) = entry_points(group="console_scripts", name="roundtrip")
    with (
        mock.patch.object(typer.Typer, "__call__", autospec=True) as run,
        mock.patch.object(sys, "argv", ["roundtrip"]),
    ):
        script.load()()
    return list(_command_names("roundtrip", typer.main.get_command(run.call_args.args[0])))


def _command_names(path, command):
    yield path
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{path} argument {index + 1}" for index in range(len(arguments)))
    for option in (each for each in command.params if each not in arguments):
        value = "" if option.is_flag else " VALUE"
        yield from (f"{path} {flag}{value}" for flag in (*option.opts, *option.secondary_opts))
        if option.envvar:
            yield f"{path} ${option.envvar}"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command_names(f"{path} {name}", subcommand)


def settings(model=BaseSettings):
    own = [(model.model_config["env_prefix"] + name).upper() for name in model.model_fields]
    return own + [name for each in model.__subclasses__() for name in settings(each)]


def metrics():
    """A scrape shows no labels for a metric that has no series yet."""
    return [
        f"{each._type} {each._name} {sorted(each._labelnames)}"
        for each in gc.get_objects()
        if issubclass(type(each), MetricWrapperBase)
    ]


def python_names(modules):
    """Each name with its description. One that a module only imports is not its `own`."""
    found = {}
    for module in map(importlib.import_module, modules):
        own = getattr(module, "__all__", None) or list(_defined_names(module))
        for name in filter(_is_public, dir(module)):
            for path, description in _describe(getattr(module, name)):
                found[f"{module.__name__}.{name}{path}"] = description | {"own": name in own}
    client = Client()
    for path, value in {"Client()": client, "Client().state": client.state}.items():
        for name in filter(_is_public, dir(value)):
            found[f"roundtrip.client.{path}.{name}"] = {"own": True}
    return found


def _defined_names(module):
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            yield from map(ast.unparse, getattr(node, "targets", None) or [node.target])


def _describe(value):
    if not (inspect.isclass(value) and _is_ours(value)):
        yield "", _signature(value)
        return
    members = {}
    for base in filter(_is_ours, reversed(value.__mro__)):
        members |= dict.fromkeys(_attributes(base)) | vars(base)
    members = {name: each for name, each in members.items() if _is_public(name, each)}
    is_protocol = getattr(value, "_is_protocol", False)
    required = members if is_protocol else getattr(value, "__abstractmethods__", ())
    yield "", {"abstract": sorted(filter(_is_public, required))}
    for name in members:
        yield f".{name}", _signature(getattr(value, name, None))


def _attributes(cls):
    yield from inspect.get_annotations(cls)
    for node in ast.walk(ast.parse(inspect.getsource(cls))):
        is_assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_assigned and ast.unparse(node.value) == "self":
            yield node.attr


def _signature(value):
    if not (inspect.isfunction(value) or inspect.ismethod(value)):
        return {}
    parameters = [
        {"name": each.name, "kind": each.kind.name, "default": _default(each)}
        for each in inspect.signature(value).parameters.values()
    ]
    return {"async": inspect.iscoroutinefunction(value), "parameters": parameters}


def _default(parameter):
    if parameter.default is parameter.empty:
        return None
    is_literal = isinstance(parameter.default, str | int | float | tuple | None)
    return [parameter.default] if is_literal else "an object"


def _is_ours(cls):
    return cls.__module__.startswith("roundtrip.") and not cls.__module__.startswith("roundtrip.v1")


def _is_public(name, value=None):
    return not name.startswith("_") or (name.endswith("__") and inspect.isfunction(value))


if __name__ == "__main__":
    for each in pkgutil.walk_packages(roundtrip.__path__, "roundtrip."):
        # Only Alembic can run its scripts.
        if not each.name.endswith("__main__") and ".migrations." not in each.name:
            importlib.import_module(each.name)
    names = {"commands": commands(), "settings": settings(), "metrics": metrics()}
    print(json.dumps(names | {"python": python_names(sys.argv[1:])}))
