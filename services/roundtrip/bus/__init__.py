"""All that knows NATS, and the calls that services make to each other."""
