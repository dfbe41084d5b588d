"""The services' real logic in one process, on simulated time, under faults. Begin with `run`."""
