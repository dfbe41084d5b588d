"""Prometheus's own tool judges the scrape configuration, the rules and the rules' tests."""

import pytest
from tests.deploy.installation import ROOT, run


@pytest.mark.parametrize(
    "words",
    [
        "check config prometheus.yml",
        "check config kubernetes.yml",
        "check rules --lint-fatal alerts.yml",
        "test rules alerts.test.yml",
    ],
)
def test_promtool_passes(words):
    assert "SUCCESS" in run("promtool", *words.split(), cwd=ROOT / "deploy/monitoring")
