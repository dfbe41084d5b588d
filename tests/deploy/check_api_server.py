"""A real kube-apiserver, on loopback and with a kubeconfig of its own, judges the manifests."""

import contextlib
import json
import secrets
import subprocess

import pytest
from tests.deploy.installation import run
from tests.deploy.loopback import Loopback


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control-plane")
    token = secrets.token_hex(16)
    with contextlib.closing(Loopback(folder)) as loopback:
        store = f"http://{loopback.address('etcd')}:2379"
        address = loopback.address("api-server")
        etcd = [
            "etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            "--listen-peer-urls=http://0.0.0.0:2380",
        ]
        loopback.start("etcd", etcd, {}, {})
        api_server = [
            "kube-apiserver",
            f"--etcd-servers={store}",
            f"--bind-address={address}",
            f"--advertise-address={address}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=192.0.2.0/24",
            f"--cert-dir={folder}",
            "--token-auth-file=/keys/tokens",
            "--service-account-issuer=roundtrip.test",
            "--service-account-key-file=/keys/accounts",
            "--service-account-signing-key-file=/keys/accounts",
        ]
        keys = {"tokens": f"{token},admin,1,system:masters\n", "accounts": run("openssl", "genrsa")}
        loopback.start("api-server", api_server, {}, {"/keys": keys})
        _write_kubeconfig(folder, address, token)

        def kubectl(*words, text=None):
            own = [f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache"]
            command = ["kubectl", *own, "--warnings-as-errors", *words]
            return subprocess.run(command, input=text, capture_output=True, text=True, timeout=90)

        loopback.wait_until("api-server", lambda: kubectl("get", "--raw=/readyz").stdout == "ok")
        yield kubectl


def _write_kubeconfig(folder, address, token):
    cluster = {"server": f"https://{address}:6443", "certificate-authority": "apiserver.crt"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "own", "cluster": cluster}],
        "users": [{"name": "own", "user": {"token": token}}],
        "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own"}}],
        "current-context": "own",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))


@pytest.fixture(params=["small", "production"])
def overlay(request, kubectl, installation):
    """Applied for real, since a dry run cannot make the namespace that the rest goes into."""
    folder = installation.deploy / "kubernetes" / request.param
    applied = kubectl("apply", "-k", folder)
    assert applied.returncode == 0, applied.stderr
    yield folder
    # A StatefulSet's volumes cannot be changed, and the overlays' differ.
    kubectl("delete", "--namespace=roundtrip", "statefulset/nats").check_returncode()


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
