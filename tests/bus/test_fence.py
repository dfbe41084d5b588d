from tests.bus.fence import race


async def test_the_fence_holds_on_a_replicated_stream(start_stack):
    stack = start_stack(services=(), nats_nodes=3)
    assert await race(stack.nats_url, 3, 1500) == 0
