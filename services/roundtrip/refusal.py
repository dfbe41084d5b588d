"""The one way in which any part of Roundtrip says no."""

from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_SERVICE_FULL, Refusal, RefusalCode

_FULL_RETRY_MS = 5000


class Refused(Exception):
    """A request was not carried out, and changed nothing."""

    def __init__(
        self, code: RefusalCode.ValueType, /, retry_after_ms: int = 0, **arguments: object
    ) -> None:
        super().__init__()
        self.code = code
        if code == REFUSAL_CODE_SERVICE_FULL:
            retry_after_ms = retry_after_ms or _FULL_RETRY_MS
        self.refusal = Refusal(
            code=code,
            arguments={name: str(value) for name, value in arguments.items()},
            retry_after_ms=retry_after_ms,
        )

    @classmethod
    def of(cls, refusal: Refusal) -> "Refused":
        return cls(refusal.code, refusal.retry_after_ms, **refusal.arguments)

    def __str__(self) -> str:
        arguments = (f" {name}={value}" for name, value in sorted(self.refusal.arguments.items()))
        return code_name(self.code) + "".join(arguments)


def code_name(code: RefusalCode.ValueType) -> str:
    """The code as catalogues, logs and metrics spell it, such as `not_your_turn`."""
    if code not in RefusalCode.DESCRIPTOR.values_by_number:
        return "unspecified"
    return RefusalCode.Name(code).removeprefix("REFUSAL_CODE_").lower()
