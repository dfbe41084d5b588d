"""Ends a stack's processes if their supervisor dies without a chance to.

The reaper is a shell that leads the process group in which they all run, and reads a pipe that only
the supervisor holds. However the supervisor ends, the pipe closes, and the reaper kills the group.
That loses nothing: every service may be killed at any moment. Having a group of their own also
keeps the terminal's Ctrl-C from them, so that the supervisor can stop them in order.
"""

import subprocess


class Reaper:
    def __init__(self, lock: int) -> None:
        """The reaper holds the folder's lock too, so no new stack starts beside the old one."""
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            process_group=0,
        )
        self.group = self._shell.pid

    def close(self) -> None:
        self._shell.communicate()
