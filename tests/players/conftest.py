import pytest
from tests.services.test_identity import APP_KEY, ISSUER, write_key_set


@pytest.fixture(scope="session")
def issuer_keys(tmp_path_factory):
    return write_key_set(tmp_path_factory.mktemp("issuer") / "jwks.json", APP_KEY)


@pytest.fixture(scope="module")
def pair_stack(shared_stack, issuer_keys):
    """Two of every service, and an app's issuer beside the guests."""
    return shared_stack(replicas=2, issuer=ISSUER, issuer_keys_file=issuer_keys)


@pytest.fixture
def join(pair_stack, connect):
    """`await join(0, ...)` connects to the first gateway's WebSocket, and 1 to the other's gRPC."""
    addresses = (pair_stack.web, pair_stack.gateways[1])
    return lambda gateway, **options: connect(addresses[gateway], **options)
