"""A stack's ports, and this machine's address on the local network."""

import errno
import ipaddress
import socket
import sys

import psutil

from roundtrip.runtime.errors import CannotRun

LOOPBACK = "127.0.0.1"
_VIRTUAL_INTERFACES = ("docker", "br-", "bridge", "virbr", "vmnet", "tun", "utun", "tailscale")


class Ports:
    """Reserves ports, so that a process that is restarted finds its own still free."""

    def __init__(self) -> None:
        self._held: list[socket.socket] = []
        self._taken: set[int] = set()

    def take(self, host: str = LOOPBACK, port: int = 0, flag: str = "--host") -> int:
        if port in self._taken:
            raise CannotRun(f"Port {port} is asked for twice: choose another with {flag}.")
        holder = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self._held.append(holder)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            holder.bind((host, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise CannotRun(f"Port {port} is in use: choose another with {flag}.") from None
            raise CannotRun(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
        taken: int = holder.getsockname()[1]
        self._taken.add(taken)
        return taken

    def release_to_servers(self) -> None:
        # Linux lets a server listen on a port that is only bound, and gives it to nobody else.
        if sys.platform != "linux":
            self.close()

    def close(self) -> None:
        while self._held:
            self._held.pop().close()


def lan_address() -> str:
    """Read from the interfaces, so that nothing is sent. Home networks' addresses come first."""
    stats = psutil.net_if_stats()
    found = [
        (name.startswith(_VIRTUAL_INTERFACES), not entry.address.startswith("192.168."), address)
        for name, entries in psutil.net_if_addrs().items()
        if name in stats and stats[name].isup
        for entry in entries
        if entry.family == socket.AF_INET
        and not (address := ipaddress.IPv4Address(entry.address)).is_loopback
    ]
    if not found:
        raise CannotRun("This machine is on no network: connect it, or leave out --lan.")
    return str(min(found, key=lambda each: (each[2].is_link_local, each[:2]))[2])
