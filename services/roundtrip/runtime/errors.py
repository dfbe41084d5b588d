"""Failures of the service itself, as opposed to refusals of a request."""


class CannotRun(Exception):
    """The process must stop. The message is one line for the operator."""


class StoreUnavailable(Exception):
    """The store did not answer. A write that raised this may have been stored all the same."""


class StoreFull(StoreUnavailable):
    """The store has no room for a write."""


class Conflict(Exception):
    """Somebody else wrote first."""
