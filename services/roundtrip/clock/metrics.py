"""The clock's metrics."""

from prometheus_client import Counter, Gauge

ROOMS = Gauge("roundtrip_rooms_watched", "Unfinished rooms that this clock owns.")
GATEWAYS_UNHEARD = Gauge("roundtrip_gateways_unheard", "Gateways that only other replicas hear.")
TIMER_EVENTS = Counter("roundtrip_ticks", "Timer events sent to the engine, repeats included.")
