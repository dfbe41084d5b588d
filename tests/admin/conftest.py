"""A test that takes `database_url`, `local` or `admin_stack` runs on SQLite and on PostgreSQL."""

import pytest
from tests.admin.operators import WITH_ADMIN, LocalAdmin, Operator

from roundtrip.admin.database import Database
from roundtrip.admin.migrations import migrate
from roundtrip.runtime.settings import Settings


@pytest.fixture(params=["sqlite", "postgresql"])
def dialect(request):
    return request.param


@pytest.fixture
def new_database(dialect, request, tmp_path_factory):
    """`new_database()`: the address of an empty one."""
    if dialect == "postgresql":
        return request.getfixturevalue("postgres").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('admin')}/admin.db"


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture
async def local(database_url):
    """A LocalAdmin on an empty, migrated database."""
    database = Database(database_url)
    await migrate(database.url)
    yield LocalAdmin(Settings(), database)
    await database.close()


@pytest.fixture(scope="session")
def admin_databases():
    return {}


@pytest.fixture
def admin_stack(admin_databases, dialect, new_database, shared_stack):
    """Shared, with all six services, so a test must find its own players and games among others."""
    if dialect not in admin_databases:
        admin_databases[dialect] = new_database()
    return shared_stack(services=WITH_ADMIN, admin_database=admin_databases[dialect])


@pytest.fixture
def owner(admin_stack):
    return Operator(admin_stack)
