"""A backup from an admin pod is restored from the restore pod of a new cluster."""

import contextlib
import json

from tests.deploy.check_pods import BRIEFLY, Cluster
from tests.deploy.loopback import OWN_ADMIN
from tests.deploy.manifests import Manifests

from roundtrip.mesh.membership import ADMIN, SERVICES


def test_a_new_cluster_has_the_old_ones_rooms_and_audit_log(installation, tmp_path):
    manifests = Manifests(installation.render("small") + "---\n" + installation.render("load"))

    def room_ids(cluster):
        rows = cluster.output_of("engine-0", "roundtrip", "rooms", "list").splitlines()[1:]
        return sorted(row.split()[1] for row in rows)

    def admin(cluster, *words):
        return json.loads(
            cluster.output_of("admin-0", "roundtrip", "admin", *words, "--json", OWN_ADMIN)
        )

    with contextlib.closing(Cluster(tmp_path / "old", manifests)) as old:
        old.start_ready("nats", "postgres", *SERVICES, ADMIN)
        old.start_pod("load-0", *BRIEFLY, "--seconds=1", "--idle")
        old.finish("load-0")
        admin(old, "credentials", "create", "mina", "--role", "viewer")
        before = room_ids(old), admin(old, "audit")
        backup = old.output_of("admin-0", "roundtrip", "backup", "-")

    with contextlib.closing(Cluster(tmp_path / "new", manifests)) as new:
        # An apply starts the services too, and they make their streams and tables.
        new.start_ready("nats", "postgres", *SERVICES, ADMIN, "restore")
        refused = new.execute("restore-0", "roundtrip", "restore", "-", input=backup)
        assert b"Stop the services first" in refused.stderr
        for pod in new.pods_of(*SERVICES, ADMIN):
            new.processes[pod].terminate()
        for pod in new.pods_of(*SERVICES, ADMIN):
            new.finish(pod)

        said = new.output_of("restore-0", "roundtrip", "restore", "-", input=backup)

        assert b"the PostgreSQL database and the signing keys" in said
        new.start_ready(*SERVICES, ADMIN)
        assert all(before) and (room_ids(new), admin(new, "audit")) == before
