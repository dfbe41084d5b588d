"""Failures of the service itself, as opposed to refusals of a request."""

import structlog

from roundtrip.refusal import Refused
from roundtrip.runtime.metrics import INTERNAL_ERRORS
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_INTERNAL

log = structlog.get_logger()


class CannotRun(Exception):
    """The process must stop. The message is one line for the operator."""


class StoreUnavailable(Exception):
    """The store did not answer. A write that raised this may have been stored all the same."""


class StoreFull(StoreUnavailable):
    """The store has no room for a write."""


class Conflict(Exception):
    """Somebody else wrote first."""


def internal_error(event: str, **subject: object) -> Refused:
    """Logs and counts the unexpected exception being handled. Returns what to tell the client."""
    log.exception(event, **subject)
    INTERNAL_ERRORS.inc()
    return Refused(REFUSAL_CODE_INTERNAL)
