"""What a stranger's program meets: reflection, TLS, and a NATS server that wants a password."""

import asyncio
import datetime
import ipaddress
import socket
import ssl
import subprocess
import urllib.request

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from tests.services.gameplay import ROLL, mover, sit_down

from roundtrip.client import GrpcLink, WebSocketLink
from roundtrip.tools.stack.nats_server import find_nats_server
from roundtrip.tools.stack.settings import StackSettings


def write_certificate(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "roundtrip test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem", folder / "key.pem"


def test_reflection_describes_the_public_services(stack):
    with grpc.insecure_channel(stack.grpc) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        ours = sorted(name for name in database.get_services() if name.startswith("roundtrip"))
        play = DescriptorPool(database).FindServiceByName(ours[0]).methods_by_name["Play"]

    assert ours == ["roundtrip.v1.GatewayService", "roundtrip.v1.MatchmakingService"]
    assert play.input_type.fields_by_name["command"].message_type.name == "Command"


async def test_a_game_is_played_over_tls_on_a_guarded_nats(stack_factory, connect, tmp_path):
    cert, key = write_certificate(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = StackSettings().nats_server or find_nats_server(print)
    flags = f"-a 127.0.0.1 -p {port} -js --user roundtrip --pass sesame --tls".split()
    paths = ["-sd", tmp_path, "--tlscert", cert, "--tlskey", key]
    server = await asyncio.create_subprocess_exec(
        program, *flags, *paths, stderr=subprocess.DEVNULL
    )
    try:
        with stack_factory(
            nats=f"tls://127.0.0.1:{port}",
            nats_user="roundtrip",
            nats_password="sesame",
            nats_ca_file=cert,
            tls_cert_file=cert,
            tls_key_file=key,
        ) as stack:
            trust = grpc.ssl_channel_credentials(cert.read_bytes())
            context = ssl.create_default_context(cafile=cert)
            links = GrpcLink(stack.grpc, trust), WebSocketLink(stack.web, context)
            clients = [await connect([link]) for link in links]
            await sit_down(clients)
            https = urllib.request.HTTPSHandler(context=context)
            opener = urllib.request.build_opener(https, urllib.request.ProxyHandler({}))

            assert await mover(clients)[0].move(ROLL)
            assert stack.web.startswith("https://")
            with opener.open(stack.web, timeout=10) as page:
                assert b"<title>" in page.read()
            assert "sesame" not in stack.logs()
    finally:
        server.terminate()
        await server.wait()
