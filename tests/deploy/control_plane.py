"""A real kube-apiserver, on loopback and with a kubeconfig of its own.

No package has Gateway API's CRDs, so its kinds are defined here, with no schema and no defaults.
To use the real ones, set GATEWAY_API_CRDS to their file or folder.
"""

import contextlib
import json
import os
import secrets
import subprocess

from tests.deploy.installation import run
from tests.deploy.loopback import Loopback

_GROUP = "gateway.networking.k8s.io"
_KINDS = {
    "GatewayClass": "gatewayclasses",
    "Gateway": "gateways",
    "HTTPRoute": "httproutes",
    "GRPCRoute": "grpcroutes",
    # Traefik watches these too.
    "TLSRoute": "tlsroutes",
    "ReferenceGrant": "referencegrants",
    "BackendTLSPolicy": "backendtlspolicies",
}


@contextlib.contextmanager
def control_plane(folder):
    """Yields a `kubectl` for it. Its kubeconfig is in `folder`."""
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
        _define_gateway_api(kubectl)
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


def _define_gateway_api(kubectl):
    definitions = {"apiVersion": "v1", "kind": "List", "items": [*map(_definition, _KINDS)]}
    source = os.environ.get("GATEWAY_API_CRDS", "-")
    created = kubectl("create", f"--filename={source}", text=json.dumps(definitions))
    assert created.returncode == 0, created.stderr
    kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()


def _definition(kind):
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {
        "served": True,
        "schema": {"openAPIV3Schema": anything},
        "subresources": {"status": {}},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{_KINDS[kind]}.{_GROUP}",
            "annotations": {"api-approved.kubernetes.io": "unapproved, for a test"},
        },
        "spec": {
            "group": _GROUP,
            "names": {"kind": kind, "plural": _KINDS[kind]},
            "scope": "Cluster" if kind == "GatewayClass" else "Namespaced",
            "versions": [
                version | {"name": name, "storage": name == "v1"} for name in ("v1", "v1beta1")
            ],
        },
    }
