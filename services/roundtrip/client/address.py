"""Where a gateway is found when nobody says otherwise."""

DEFAULT_GRPC_PORT = 8051
DEFAULT_SERVER = f"127.0.0.1:{DEFAULT_GRPC_PORT}"
