"""The SQLite file of stories: private, versioned, and consistent after a kill at any time."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Literal

from app import limits
from app.story.tracking.fingerprints import compute_fingerprint
from models.common.errors import DiskFullError, NotFoundError, PerexError, is_disk_full

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
"""The script at index `n` converts format `n` to format `n + 1`."""
FORMAT_VERSION = len(MIGRATIONS)

# secure_delete overwrites deleted text. A rollback journal, unlike a write-ahead log, keeps no copy of it,
# and nothing spills into temporary files.
_PRAGMAS = "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON"
_NOT_FOUND_CODES = {"story": "story_not_found", "article": "article_not_found", "feed": "feed_not_found"}


class StorageError(PerexError):
    status = HTTPStatus.INSUFFICIENT_STORAGE


class Database:
    """Connects on first use, so that an unreadable file disables stories and nothing else."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[sqlite3.Connection]:
        """Commit the whole block or none of it. A nested block joins the outer transaction.

        Without `read_only`, the write lock is taken first: SQLite does not wait to upgrade a read lock.
        """
        with self._lock:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
            try:
                connection = self._connection = self._connection or self._connect()
                connection.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
                with connection:
                    yield connection
            except (sqlite3.DatabaseError, OSError) as error:
                self.close()  # The user may replace the file, as the message suggests.
                raise self._convert_error(error) from None

    def execute(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        """Execute `sql` and return its rows."""
        with self.transaction(read_only=True) as connection:  # A single statement upgrades no lock.
            return connection.execute(sql, parameters).fetchall()

    def require_row(
        self, resource: Literal["story", "article", "feed"], sql: str, *parameters: object
    ) -> sqlite3.Row:
        """Return the first row of `sql`, or raise NotFoundError naming `resource`."""
        if not (rows := self.execute(sql, *parameters)):
            message = f"There is no such {resource}. It may have been deleted."
            raise NotFoundError(_NOT_FOUND_CODES[resource], message)
        return rows[0]

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create_file()
        elif not self.path.stat().st_size:
            raise StorageError(
                "stories_file_empty",
                f"{self.path} is empty (0 bytes), so its stories are missing. Restore it from a backup, or "
                "delete it to start afresh.",
                path=str(self.path),
            )
        return self._open_file(self.path)

    def _create_file(self) -> None:
        """Create the file under a temporary name, so that a kill cannot leave it empty."""
        temporary_path = self.path.with_name(f"{self.path.name}.new")
        temporary_path.touch()
        self._open_file(temporary_path).close()
        temporary_path.replace(self.path)

    def _open_file(self, path: Path) -> sqlite3.Connection:
        path.chmod(0o600)  # A restored backup may be world-readable. The journal inherits the mode.
        connection = sqlite3.connect(
            path, timeout=limits.STORY_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            connection.executescript(_PRAGMAS)
            self._apply_migrations(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _apply_migrations(self, connection: sqlite3.Connection) -> None:
        """Convert the file to FORMAT_VERSION in one transaction."""
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise StorageError(
                "stories_format_too_new",
                f"The stories in {self.path} were saved by a newer perex (format {version}; this one reads "
                f"{FORMAT_VERSION}). Update perex to open them.",
                path=str(self.path),
                format=version,
            )
        if scripts := "".join(path.read_text("utf-8") for path in MIGRATIONS[version:]):
            connection.create_function("fingerprint", 1, compute_fingerprint, deterministic=True)
            connection.executescript(
                f"PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {scripts}"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
            )

    def _convert_error(self, error: Exception) -> PerexError:
        if is_disk_full(error):
            return DiskFullError()
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            return StorageError(
                "stories_locked",
                f"Another program, such as a backup, has held {self.path} for {limits.STORY_LOCK_SECONDS} "
                "seconds. Nothing is lost: try again when it has finished.",
                path=str(self.path),
            )
        return StorageError(
            "stories_unreadable",
            f"The stories in {self.path} can't be read or saved ({error}). Check the disk and the file's "
            "permissions. If it is damaged, restore it from a backup or move it away.",
            path=str(self.path),
            reason=str(error),
        )
