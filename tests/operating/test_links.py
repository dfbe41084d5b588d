"""Every link, path and `make` target that the manual names exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATTERNS = (
    "*.md",
    "docs/**/*.md",
    "benchmarks/*/*.md",
    "examples/*/*.md",
    "services/web/client/*.md",
)
PAGES = sorted(page for pattern in PATTERNS for page in ROOT.glob(pattern))
BASES = [
    ROOT / each for each in ("", "services/roundtrip", "services/web/src", "deploy/monitoring")
]
"""The folders that the manual's paths are relative to."""
MADE_LATER = re.compile(r"harbour|^logs/|^deploy/secrets/.+\.env|^services/roundtrip/gateway/page")
"""The example game, and what is written at run time."""

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@every_page
def test_relative_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@every_page
def test_named_paths_exist(page):
    paths = re.findall(r"`((?:\w[\w.-]*/)+(?:[\w.-]+\.\w+)?)`", prose(page))
    bases = (*BASES, page.parent)
    missing = [path for path in paths if not any((base / path).exists() for base in bases)]
    assert [path for path in missing if not MADE_LATER.search(path)] == []


@every_page
def test_named_make_targets_exist(page):
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    named = re.findall(r"(?:^|`)make ([a-z-]+)", page.read_text("utf-8"), re.MULTILINE)
    assert set(named) - set(targets) == set()
