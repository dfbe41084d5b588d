"""Every public name of the release exists today. The lists are read from the release itself."""

import json
import re
from pathlib import Path

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from tests.released.installations import RELEASE, TODAY, get, scrape

pytestmark = pytest.mark.xdist_group("beside-the-rollout")

PACKAGE = RELEASE.root / "services/roundtrip"


@pytest.fixture(scope="module")
def names():
    """The release's, and today's."""
    manual = (RELEASE.root / "docs/adding-a-game.md").read_text(encoding="utf-8")
    files = {each for each in re.findall(r"`([\w/]+)\.py`", manual) if each[:6] != "tests/"}
    modules = ["roundtrip.client", *(f"roundtrip.{each.replace('/', '.')}" for each in files)]
    script = Path(__file__).with_name("names.py")
    return [
        json.loads(each.run("-P", script, *modules, program="python")) for each in (RELEASE, TODAY)
    ]


def assert_kept(released, today):
    assert released
    missing = sorted(set(released) - set(today))
    assert not missing, "Missing today:\n" + "\n".join(map(str, missing))


@pytest.mark.parametrize("kind", ["commands", "settings", "metrics"])
def test_names_are_kept(names, kind):
    assert_kept(*(each[kind] for each in names))


def test_python_names_are_kept_with_compatible_signatures(names):
    released = {name: each for name, each in names[0]["python"].items() if each["own"]}
    today = names[1]["python"]
    assert_kept(released, today)
    changes = [
        f"{name}: {change}"
        for name, old in released.items()
        for change in breaking_changes(old, today[name])
    ]
    assert not changes, "\n".join(changes)


def breaking_changes(old, new):
    if "abstract" in old:
        for name in set(new.get("abstract", ())) - set(old["abstract"]):
            yield f"an implementation now needs {name}"
    if "parameters" not in old:
        return
    if old["async"] != new.get("async"):
        yield "it is no longer the same kind of function"
        return
    now = {each["name"]: (index, each) for index, each in enumerate(new["parameters"])}
    for index, was in enumerate(old["parameters"]):
        position, parameter = now.pop(was["name"], (None, None))
        if parameter is None:
            yield f"{was['name']} is gone"
        elif was["kind"] == "POSITIONAL_OR_KEYWORD" and (
            position != index or parameter["kind"] != was["kind"]
        ):
            yield f"{was['name']} has moved"
        elif was["default"] is not None and parameter["default"] != was["default"]:
            yield f"{was['name']} has another default"
    for name, (_, parameter) in now.items():
        if parameter["default"] is None and not parameter["kind"].startswith("VAR_"):
            yield f"{name} is new and has no default"


def test_each_service_exports_the_same_series(released_stack, todays_stack):
    def series(run):
        return {
            (process["service"], family.type, sample.name, *labels(sample))
            for process in run["processes"]
            if process["service"] != "nats"
            for family in scrape(process["metrics"])
            for sample in family.samples
            if sample.name.startswith(("roundtrip_", "process_"))
        }

    def labels(sample):
        return sorted(each for each in sample.labels.items() if each[0] != "le")

    assert_kept(series(released_stack), series(todays_stack))


def test_http_routes_are_kept(released_stack, todays_stack):
    """Each word in the release's router is tried as a path, as are its page's files."""
    words = set(re.findall(r"[a-z]+", (PACKAGE / "gateway/site.py").read_text(encoding="utf-8")))
    paths = [
        "/",
        "/?from=chat",
        *(f"/{file.name}" for file in (PACKAGE / "gateway/page").iterdir()),
    ]
    paths += [f"/{word}{rest}" for word in words for rest in ("", "/", "/travel", "/travel/")]

    def served(run, paths):
        responses = {path: get(run["web"] + path) for path in paths}
        return {(path, kind) for path, (status, kind, _) in responses.items() if status == 200}

    released = served(released_stack, paths)
    assert ("/r/travel", "text/html") in released
    assert_kept(released, served(todays_stack, [path for path, _ in released]))


def test_grpc_methods_are_kept(released_stack, todays_stack):
    def methods(run):
        with grpc.insecure_channel(run["grpc"], [("grpc.enable_http_proxy", 0)]) as channel:
            database = ProtoReflectionDescriptorDatabase(channel)
            pool = DescriptorPool(database)
            return {
                (method.full_name, method.input_type.full_name, method.output_type.full_name)
                for service in database.get_services()
                for method in pool.FindServiceByName(service).methods
            }

    assert_kept(methods(released_stack), methods(todays_stack))


def test_run_json_keeps_its_keys(released_stack, todays_stack):
    def keys(run):
        return [*run, *(f"{each['service']}.{key}" for each in run["processes"] for key in each)]

    assert_kept(keys(released_stack), keys(todays_stack))
