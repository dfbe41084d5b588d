"""`make test` runs test_*.py here, and `make check-deploy` check_*.py, which need more tools."""

import pytest
from tests.deploy.installation import Installation
from tests.deploy.manifests import Manifests


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("installation"))
    installation.make_secrets().check_returncode()
    return installation


@pytest.fixture(scope="session", params=["small", "production"])
def manifests(request, installation):
    """An overlay, with the load test beside it."""
    return Manifests(installation.render(request.param) + "---\n" + installation.render("load"))


@pytest.fixture(scope="session")
def customized(tmp_path_factory):
    """Its production overlay has the Ingress, zones, an issuer, a board, words and tracing."""
    installation = Installation(tmp_path_factory.mktemp("customized"))
    installation.make_secrets().check_returncode()
    installation.edit("kubernetes/production/kustomization.yaml", "../gateway-api", "../ingress")
    installation.add_components("production", "{}", "{}")
    installation.turn_on("production", "../../site/tracing")
    return installation
