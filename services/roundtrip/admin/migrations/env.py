"""Alembic runs this for each command, on the connection that it was configured with."""

from alembic import context

from roundtrip.admin.tables import METADATA

context.configure(context.config.attributes["connection"], target_metadata=METADATA)
context.run_migrations()
