"""A tracer that exports by OTLP over gRPC, from a thread, so a slow collector delays no move."""

import random
import socket
import time

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider, sampling
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tracing import Stages

_EXPORT_S = 1
"""Short, because a replica that is stopping waits for its last exports."""
_EXPORT_EVERY_MS = 1000
_NS = 1_000_000_000
_PROPAGATOR = TraceContextTextMapPropagator()


class OtlpSpan:
    def __init__(self, tracer: trace.Tracer, name: str, parent: Context, began_ns: int) -> None:
        self._tracer = tracer
        self._began_ns = began_ns
        self._span = tracer.start_span(name, parent, trace.SpanKind.SERVER, start_time=began_ns)
        self._context = trace.set_span_in_context(self._span)
        carrier: dict[str, str] = {}
        _PROPAGATOR.inject(carrier, self._context)
        self.traceparent = carrier.get("traceparent", "")

    def end(self, stages: Stages, **attributes: str | int) -> None:
        at_ns = self._began_ns
        for name, seconds in stages.items():
            if seconds > 0:
                stage = self._tracer.start_span(name, self._context, start_time=at_ns)
                stage.end(at_ns := at_ns + int(seconds * _NS))
        self._span.set_attributes({f"roundtrip.{key}": each for key, each in attributes.items()})
        self._span.end(max(at_ns, time.time_ns()))


class OtlpTracer:
    def __init__(self, service: str, settings: Settings) -> None:
        resource = {
            "service.namespace": "roundtrip",
            "service.name": service,
            "host.name": socket.gethostname(),
        }
        self._provider = TracerProvider(sampling.ALWAYS_ON, Resource.create(resource))
        exporter = OTLPSpanExporter(settings.otlp_endpoint, timeout=_EXPORT_S)
        self._provider.add_span_processor(
            BatchSpanProcessor(exporter, schedule_delay_millis=_EXPORT_EVERY_MS)
        )
        self._tracer = self._provider.get_tracer("roundtrip")
        self._ratio = settings.trace_ratio

    def sample(self, name: str) -> OtlpSpan | None:
        # The library's own sampler would make a span for every move, only to drop most.
        if random.random() >= self._ratio:
            return None
        return OtlpSpan(self._tracer, name, Context(), time.time_ns())

    def join(self, name: str, traceparent: str, began_ago_s: float) -> OtlpSpan:
        parent = _PROPAGATOR.extract({"traceparent": traceparent})
        return OtlpSpan(self._tracer, name, parent, time.time_ns() - int(began_ago_s * _NS))

    def close(self) -> None:
        self._provider.shutdown()
