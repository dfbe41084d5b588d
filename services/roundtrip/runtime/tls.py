"""The certificate of the gateway's public listeners."""

import ssl

import grpc

from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings


def web_context(settings: Settings) -> ssl.SSLContext | None:
    """None without a certificate."""
    if not settings.tls_cert_file:
        if settings.tls_key_file:
            raise CannotRun("A TLS key is set, but no certificate: set ROUNDTRIP_TLS_CERT_FILE.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password="")
    except OSError as error:
        raise CannotRun(
            f"{settings.tls_cert_file} and its key are not a matching PEM pair: {error.strerror}"
        ) from None
    return context


def grpc_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    # gRPC would report a bad pair only as a port that cannot be bound.
    if not web_context(settings) or not (chain := settings.tls_cert_file):
        return None
    key = settings.tls_key_file or chain
    return grpc.ssl_server_credentials([(key.read_bytes(), chain.read_bytes())])
