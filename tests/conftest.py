"""The fixtures that every area shares: real NATS servers, real stacks and their clients."""

pytest_plugins = [
    "tests.fixtures.nats",
    "tests.fixtures.stacks",
    "tests.fixtures.crossroads",
    "tests.fixtures.postgres",
]
