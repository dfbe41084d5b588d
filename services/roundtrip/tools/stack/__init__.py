"""NATS and the services as processes of this machine: what `roundtrip up` runs."""
