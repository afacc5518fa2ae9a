"""Connections and transactions. The other modules here are functions over a connection."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, inspect, text, update
from sqlalchemy.exc import DatabaseError, IntegrityError

from trackcore.errors import ConflictError, TrackgrepError
from trackcore.store import schema

_WRITER_WAITS_SECONDS = 600


class Store:
    """An open database, created or upgraded as needed. Threads may share it."""

    def __init__(self, file: Path) -> None:
        self._name = str(file)
        self._engine = create_engine(
            URL.create("sqlite", database=str(file.absolute())),
            connect_args={"timeout": _WRITER_WAITS_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure_sqlite)
        try:
            with self.reading() as db:
                version = _schema_version(db)
            if version != schema.SCHEMA_VERSION:
                self._upgrade(version)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A snapshot, which writers neither change nor wait for."""
        with self._connected() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The one write transaction, with the revision raised. All of it is kept, or none."""
        with self._connected() as db:
            # A plain BEGIN that reads first fails at once if another writer commits meanwhile.
            db.exec_driver_sql("BEGIN IMMEDIATE")
            db.execute(update(schema.archive).values(revision=schema.archive.c.revision + 1))
            yield db
            db.commit()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                yield db
        except IntegrityError:
            raise  # A broken constraint is our bug, not something that the user can put right.
        except DatabaseError as error:
            raise TrackgrepError(f"the database {self._name} failed: {error.orig}") from error

    def _upgrade(self, version: str | None) -> None:
        if version is not None and version > schema.SCHEMA_VERSION:
            raise ConflictError(
                f"{self._name} was written by a newer trackgrep; upgrade trackgrep to open it"
            )
        # Alembic takes longer to import than most commands take to run.
        from alembic import command
        from alembic.config import Config

        with self._connected() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
            # A batch change copies a table and drops the old one, which would cascade.
            db.exec_driver_sql("PRAGMA foreign_keys = OFF")
            db.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": db})
            scripts = str(resources.files("trackcore.migrations"))
            config.set_main_option("script_location", scripts.replace("%", "%%"))
            command.upgrade(config, "head")
            db.commit()
            db.invalidate()  # Its foreign keys are off.


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _schema_version(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.scalar(text("SELECT version_num FROM alembic_version"))
