"""Opening an archive's database, and transactions. The other modules here take a connection."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources

from sqlalchemy import Connection, inspect, text, update
from sqlalchemy.exc import DatabaseError, IntegrityError

from trackcore.archive_folder import ArchiveFolder
from trackcore.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from trackcore.files import atomic_write, display_path
from trackcore.store import schema
from trackcore.store.engines import Backend, postgresql, sqlite
from trackcore.store.revisions import Revision

logger = logging.getLogger(__name__)

# Alembic keeps the running migration in a global.
_UPGRADING = threading.Lock()
_RAISE_REVISION = update(schema.archive).values(revision=schema.archive.c.revision + 1)


class Store:
    """An open database, upgraded as needed. Threads may share it.

    Its connections know the uploads folder, since paths in that are stored as bare names.
    """

    def __init__(self, backend: Backend, paths: ArchiveFolder, *, create: bool = True) -> None:
        self._backend, self.paths = backend, paths
        backend.engine.update_execution_options(uploads_folder=paths.uploads)
        try:
            with self.reading() as db:
                version = _schema_version(db)
            if version is None and not create:
                raise NotFoundError(f"the database {self._backend.name} holds no archive yet")
            if version != schema.SCHEMA_VERSION:
                self._upgrade(version)
        except BaseException:
            self.close()
            raise
        logger.info("opened %s", self._backend.name)

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read transaction. It sees one snapshot, and does not block writers."""
        with self._transaction(self._backend.begin_reading) as db:
            yield db

    def revision(self) -> Revision:
        """The current revision. Every search calls this, so it uses raw SQL and no snapshot."""
        with self._transaction(()) as db:
            row = db.exec_driver_sql("SELECT uuid, revision, last_serial FROM archive").one()
        return Revision(*row)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A write transaction, which raises the revision. Writers take turns."""
        with self._transaction(self._backend.begin_writing) as db:
            db.execute(_RAISE_REVISION)
            yield db
            db.commit()

    @contextmanager
    def noting(self) -> Iterator[Connection]:
        """A write transaction for what no search reads. The revision stays, and so do caches."""
        with self._transaction(self._backend.begin_writing) as db:
            db.execute(update(schema.archive).values(revision=schema.archive.c.revision))
            yield db
            db.commit()

    @contextmanager
    def _transaction(self, beginning: tuple[str, ...]) -> Iterator[Connection]:
        try:
            with self._backend.engine.connect() as db:
                for statement in beginning:
                    db.exec_driver_sql(statement)
                yield db
        except IntegrityError:
            raise  # A broken constraint is our bug, not something that the user can put right.
        except DatabaseError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise StorageError(f"the database {self._backend.name} failed: {cause}") from error

    def _upgrade(self, version: str | None) -> None:
        if version is not None and version > schema.SCHEMA_VERSION:
            raise ConflictError(
                f"{self._backend.name} was written by a newer trackgrep; upgrade to open it"
            )
        if version is None:
            logger.info("creating the tables in %s", self._backend.name)
        else:
            logger.info(
                "upgrading %s from schema %s to %s",
                self._backend.name,
                version,
                schema.SCHEMA_VERSION,
            )
        # Alembic takes longer to import than most commands take to run.
        from alembic import command
        from alembic.config import Config

        with _UPGRADING, self._transaction(self._backend.begin_upgrading) as db:
            config = Config(attributes={"connection": db})
            scripts = str(resources.files("trackcore.migrations"))
            config.set_main_option("script_location", scripts.replace("%", "%%"))
            command.upgrade(config, schema.SCHEMA_VERSION)
            db.commit()
            db.invalidate()  # In SQLite, this connection no longer enforces foreign keys.


def open_store(paths: ArchiveFolder, address: str | None, *, create: bool) -> Store:
    """Open a folder's SQLite file, or the PostgreSQL database that is given or remembered.

    The folder remembers a given `address` for later commands, without its password.
    """
    folder = display_path(paths.folder)
    if paths.folder.is_file():
        raise InvalidInputError(f'an archive is a folder, but "{folder}" is a file')
    if address:
        if paths.database.exists():
            raise ConflictError(f'"{folder}" holds a SQLite archive; give --db another --archive')
        backend = postgresql(address)
        store = Store(backend, paths, create=create)
        paths.folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(paths.database_address) as draft:
            draft.write_text(backend.name, encoding="utf-8")
        return store
    if paths.database_address.exists():
        remembered = paths.database_address.read_text(encoding="utf-8").strip()
        return Store(postgresql(remembered, trusted=False), paths, create=create)
    if not (create or paths.database.exists()):
        raise NotFoundError(
            f'no archive in "{folder}"; make one with `trackgrep index` or `trackgrep import`, '
            "or name another with --archive"
        )
    paths.folder.mkdir(parents=True, exist_ok=True)
    return Store(sqlite(paths.database), paths)


def _schema_version(db: Connection) -> str | None:
    if not inspect(db).has_table(schema.VERSION_TABLE):
        return None
    return db.scalar(text(f"SELECT version_num FROM {schema.VERSION_TABLE}"))
