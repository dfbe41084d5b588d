"""`roundtrip play`."""


def play() -> None:
    """Play in this terminal."""
    raise NotImplementedError
