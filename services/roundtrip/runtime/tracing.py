"""Traces of sampled moves. With no `otlp_endpoint` there is no tracer, and nothing is imported."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Protocol

from roundtrip.runtime.settings import Settings

Stages = Mapping[str, float]
"""The seconds that each stage took, in the order in which they followed each other."""


class Span(Protocol):
    traceparent: str
    """Names it to another service, in the form of W3C Trace Context."""

    def end(self, stages: Stages, **attributes: str | int) -> None:
        """Each stage becomes a child, and the first began with this span."""


class Tracer(Protocol):
    def sample(self, name: str) -> Span | None:
        """Begins a trace now, if this is one of the few that are kept."""

    def join(self, name: str, traceparent: str, began_ago_s: float) -> Span:
        """Adds to a trace that another service began."""


@contextlib.contextmanager
def open_tracer(service: str, settings: Settings) -> Iterator[Tracer | None]:
    if not settings.otlp_endpoint:
        yield None
        return
    from roundtrip.runtime.otlp import OtlpTracer

    with contextlib.closing(OtlpTracer(service, settings)) as tracer:
        yield tracer
