"""A real kube-apiserver judges the manifests."""

import pytest
from tests.deploy.control_plane import control_plane


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("control-plane")) as kubectl:
        yield kubectl


@pytest.fixture(params=["small", "production"])
def overlay(request, kubectl, installation):
    """Applied for real, since a dry run cannot make the namespace that the rest goes into."""
    folder = installation.deploy / "kubernetes" / request.param
    applied = kubectl("apply", "-k", folder)
    assert applied.returncode == 0, applied.stderr
    yield folder
    # A StatefulSet's volumes cannot be changed, and the overlays' differ.
    kubectl("delete", "--namespace=roundtrip", "statefulset", "--all").check_returncode()


def test_an_overlay_and_the_load_test_are_accepted_without_a_warning(kubectl, overlay):
    for folder in (overlay, overlay.parent / "load"):
        applied = kubectl("apply", "-k", folder)
        assert (applied.returncode, applied.stderr) == (0, "")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "PodSecurity"),
        ("readinessProbe:", "readynessProbe:", "unknown field"),
    ],
)
def test_a_faulty_manifest_would_be_refused(
    kubectl, installation, overlay, right, wrong, complaint
):
    faulty = installation.render(overlay.name).replace(right, wrong)
    applied = kubectl("apply", "--dry-run=server", "--filename=-", text=faulty)
    assert applied.returncode != 0
    assert complaint in applied.stderr


def test_the_commands_of_a_restore_are_accepted(kubectl, overlay):
    for words in (
        "scale deployment --all --replicas=0",
        "create job restore --from=cronjob/restore",
        "delete job restore",
        "scale deployment --all --replicas=1",
    ):
        done = kubectl("--namespace=roundtrip", *words.split())
        assert (done.returncode, done.stderr) == (0, "")


def test_the_optional_components_are_accepted_without_a_warning(kubectl, customized):
    applied = kubectl("apply", "-k", customized.deploy / "kubernetes/production")
    assert (applied.returncode, applied.stderr) == (0, "")
