import re
from pathlib import Path

from roundtrip.mesh.membership import ADMIN, SERVICES

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/operating.md").read_text(encoding="utf-8")
RULES = (ROOT / "deploy/monitoring/alerts.yml").read_text(encoding="utf-8")
ALERTS = re.findall(r"alert: (\w+)", RULES)


def test_each_alert_links_to_its_own_lines_in_the_manual():
    assert re.findall(r"^### (\w+)", MANUAL, re.MULTILINE) == ALERTS
    assert re.findall(r"runbook: docs/operating.md#(\w+)", RULES) == [*map(str.lower, ALERTS)]


def test_each_alert_has_a_test():
    tests = (ROOT / "deploy/monitoring/alerts.test.yml").read_text(encoding="utf-8")
    assert set(re.findall(r"alertname: (\w+)", tests)) == set(ALERTS)


def test_the_manual_lists_the_metrics_that_the_services_have():
    defined = {
        name + "_total" * (kind == "Counter")
        for package in (*SERVICES, ADMIN, "mesh", "runtime", "bus")
        for file in (ROOT / "services/roundtrip" / package).rglob("*.py")
        for kind, name in re.findall(r'(\w+)\(\s*"roundtrip_(\w+)"', file.read_text("utf-8"))
    }
    table = MANUAL.partition("## Metrics")[2].partition("## Logs")[0]
    names = "".join(row.split("|")[2] for row in table.splitlines() if row.startswith("|"))
    assert set(re.findall(r"`(\w+)`", names)) == defined
