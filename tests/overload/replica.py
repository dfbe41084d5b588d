from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.mesh.node import Node
from roundtrip.runtime.settings import Settings
from roundtrip.v1.mesh_pb2 import Batch

NATS_LIMIT = 2**20


class Replica:
    """A serving replica's node, whose batches are kept."""

    def __init__(self, *services, service=GATEWAY):
        self.now, self.batches = 0.0, []
        me = Peer(service, service, "")
        self.node = Node(me, self, lambda: self.now, Settings())
        self.node.serving = True
        for peer in (me, *(Peer(each, each, "", protocol=1) for each in services)):
            self.node.membership.add(peer)

    def send(self, receiver, data):
        self.batches.append((receiver, data))

    def sent(self):
        self.node.batcher.flush()
        batches, self.batches = self.batches, []
        assert all(len(data) < NATS_LIMIT for _, data in batches)
        return [(receiver, Batch.FromString(data)) for receiver, data in batches]

    def rooms_sent(self):
        return [room for _, batch in self.sent() for room in batch.new_rooms]
