"""Logs: one JSON object a line, on standard error."""

import contextlib
import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


class _Writer(structlog.WriteLogger):
    """Drops a line that cannot be written, as on a full disk, so that its caller goes on."""

    def msg(self, message: str) -> None:
        with contextlib.suppress(OSError):
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


def configure_logs(service: str, level: str) -> None:
    def add_service(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
        entry["service"] = service
        return entry

    render: list[Processor] = [
        add_service,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        # A traceback's local variables could hold a seed or a token, so it is logged as text.
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=render,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Writer(sys.stderr),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler(sys.stderr)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *render]
        )
    )
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
