import pytest
from tests.admin.operators import WITH_ADMIN, Operator
from tests.services.test_identity import APP_KEY, ISSUER, write_key_set


@pytest.fixture(scope="session")
def pair_stack(shared_stack, tmp_path_factory):
    """Two of every service, and an app's issuer beside the guests."""
    keys = write_key_set(tmp_path_factory.mktemp("issuer") / "jwks.json", APP_KEY)
    return shared_stack(services=WITH_ADMIN, replicas=2, issuer=ISSUER, issuer_keys_file=keys)


@pytest.fixture
def moderator(pair_stack):
    return Operator(pair_stack)


@pytest.fixture
def join(pair_stack, connect):
    """`await join(0, ...)` connects to the first gateway's WebSocket, and 1 to the other's gRPC."""
    addresses = (pair_stack.web, pair_stack.gateways[1])
    return lambda gateway, **options: connect(addresses[gateway], **options)
