"""The one way in which any part of Roundtrip says no."""

from roundtrip.v1.refusal_pb2 import Refusal, RefusalCode


class Refused(Exception):
    """A request was not carried out, and changed nothing."""

    def __init__(self, code: RefusalCode.ValueType, /, **arguments: object) -> None:
        super().__init__()
        self.code = code
        self.refusal = Refusal(
            code=code, arguments={name: str(value) for name, value in arguments.items()}
        )

    @classmethod
    def of(cls, refusal: Refusal) -> "Refused":
        return cls(refusal.code, **refusal.arguments)

    def __str__(self) -> str:
        arguments = (f" {name}={value}" for name, value in sorted(self.refusal.arguments.items()))
        return code_name(self.code) + "".join(arguments)


def code_name(code: RefusalCode.ValueType) -> str:
    """The code as catalogues, logs and metrics spell it, such as `not_your_turn`."""
    if code not in RefusalCode.DESCRIPTOR.values_by_number:
        return "unspecified"
    return RefusalCode.Name(code).removeprefix("REFUSAL_CODE_").lower()
