"""A server's datasets and their rows."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.readers.sources import Cell, StoredRows
from bot.store.scope import MOST_NAME_LENGTH, Scope, checked_name
from solver.errors import InputError, unknown_name
from solver.wording import numbered

MOST_DATASETS = 50
MOST_ROWS = 20_000
MOST_SERVER_ROWS = 100_000
RESTORE_DAYS = 30
_WITH_DELETED = 2  # What waits to be restored counts too, but against twice the quota.


@dataclass(frozen=True)
class Dataset:
    id: int
    name: str
    columns: tuple[str, ...]
    creator: int | None


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[Cell]
    author: int | None
    added: float


def restorable_since() -> float:
    return time.time() - RESTORE_DAYS * 86400


class Datasets:
    def __init__(self, scope: Scope) -> None:
        self.execute, self.scope, self.member = scope.connection.execute, scope, scope.member

    def all(self, deleted: bool = False) -> list[Dataset]:
        """Live ones by name, or restorable ones with the latest last."""
        which = "deleted > ? ORDER BY deleted" if deleted else "deleted IS NULL ORDER BY key"
        found = self.execute(
            f"SELECT id, name, columns, creator FROM datasets WHERE server = ? AND {which}",
            (self.scope.server, *[restorable_since()] * deleted),
        )
        return [
            Dataset(id_, name, tuple(json.loads(columns)), creator) for id_, name, columns, creator in found
        ]

    def get(self, name: str, deleted: bool = False) -> Dataset | None:
        key = " ".join(name.split()).casefold()
        return next((found for found in reversed(self.all(deleted)) if found.name.casefold() == key), None)

    def find(self, name_or_id: str | int) -> Dataset:
        if isinstance(name_or_id, int):
            if found := next((dataset for dataset in self.all() if dataset.id == name_or_id), None):
                return found
            raise InputError("That dataset has been deleted.", hint="See /data list.")
        if found := self.get(name_or_id):
            return found
        error = unknown_name("dataset", name_or_id, [dataset.name for dataset in self.all()])
        error.hint = error.hint or "Start one with /data create or /data import."
        raise error

    def size(self, dataset: Dataset) -> int:
        return self.execute(
            "SELECT count(*) FROM samples WHERE dataset = ? AND removed IS NULL", (dataset.id,)
        ).fetchone()[0]

    def create(self, name: str, columns: Sequence[str]) -> Dataset:
        name = checked_name(name, "dataset")
        if self.get(name):
            raise InputError(
                f"There is already a dataset called {name}.", hint="Add to it, or pick another name."
            )
        self._check_dataset_quota()
        self.execute(
            "INSERT INTO datasets (server, name, key, columns, creator) VALUES (?, ?, ?, ?, ?)",
            (self.scope.server, name, name.casefold(), json.dumps(list(columns)), self.member.id),
        )
        return self.find(name)

    def add(self, dataset: Dataset, rows: Sequence[str]) -> range:
        """Rows are JSON lists of cells. Returns their numbers, which are never used again."""
        last = self.execute("SELECT last_row FROM datasets WHERE id = ?", (dataset.id,)).fetchone()[0]
        numbers, now = range(last + 1, last + 1 + len(rows)), time.time()
        self.scope.connection.executemany(
            "INSERT INTO samples (dataset, number, cells, author, added) VALUES (?, ?, ?, ?, ?)",
            (
                (dataset.id, number, cells, self.member.id, now)
                for number, cells in zip(numbers, rows, strict=True)
            ),
        )
        self.execute("UPDATE datasets SET last_row = ? WHERE id = ?", (last + len(rows), dataset.id))
        self._check_row_quotas(dataset)
        return numbers

    def merge(self, name: str, columns: Sequence[str], rows: Sequence[str]) -> tuple[Dataset, range]:
        """Add the rows that the dataset lacks. Two equal rows in one file are two samples."""
        dataset = self.get(name) or self.create(name, columns)
        if dataset.columns != tuple(columns):
            raise InputError(f"{dataset.name} changed while I read the file.", hint="Import it again.")
        present, fresh = Counter(self.rows(dataset.id).rows), []
        for row in rows:
            present[row] -= 1
            if present[row] < 0:
                fresh.append(row)
        return dataset, self.add(dataset, fresh)

    def rows(self, name_or_id: str | int) -> StoredRows:
        dataset = self.find(name_or_id)
        found = self.execute(
            "SELECT number, cells, added FROM samples WHERE dataset = ? AND removed IS NULL ORDER BY number",
            (dataset.id,),
        ).fetchall()
        return StoredRows(
            dataset.name, dataset.columns, *(zip(*found, strict=True) if found else ((), (), ()))
        )

    def latest(self, dataset: Dataset, count: int, among: Sequence[int] | None = None) -> list[Row]:
        found = self.execute(
            "SELECT number, cells, author, added FROM samples WHERE dataset = :dataset AND removed IS NULL "
            "AND (:among = 'null' OR number IN (SELECT value FROM json_each(:among))) "
            "ORDER BY number DESC LIMIT :count",
            {"dataset": dataset.id, "among": json.dumps(among), "count": count},
        )
        return [Row(number, json.loads(cells), author, added) for number, cells, author, added in found]

    def remove(self, dataset: Dataset, numbers: Sequence[int]) -> list[Row]:
        removed = []
        for number in numbers:
            found = self.execute(
                "SELECT cells, author, added FROM samples WHERE dataset = ? AND number = ? "
                "AND removed IS NULL",
                (dataset.id, number),
            ).fetchone()
            if not found:
                raise InputError(f"{dataset.name} has no row {number}.", hint="It may be removed already.")
            removed.append(row := Row(number, json.loads(found[0]), *found[1:]))
            if not self.member.owns(row.author):
                self._require_keeper(dataset, f"remove row {number}, which someone else added")
            self.execute(
                "UPDATE samples SET removed = ?, removed_by_author = ? WHERE dataset = ? AND number = ?",
                (time.time(), row.author == self.member.id, dataset.id, number),
            )
        return removed

    def restore_rows(self, dataset: Dataset, numbers: Sequence[int]) -> None:
        for number in numbers:
            found = self.execute(
                "SELECT author, removed_by_author FROM samples WHERE dataset = ? AND number = ? "
                "AND removed > ?",
                (dataset.id, number, restorable_since()),
            ).fetchone()
            if not found:
                raise InputError(
                    f"{numbered('Row', [number])} was not removed in the last {RESTORE_DAYS} days."
                )
            if not (found[1] and self.member.owns(found[0])):
                self._require_keeper(dataset, f"restore row {number}")
            self.execute(
                "UPDATE samples SET removed = NULL WHERE dataset = ? AND number = ?", (dataset.id, number)
            )
        self._check_row_quotas(dataset)

    def delete(self, name: str) -> Dataset:
        dataset = self.find(name)
        self._require_keeper(dataset, "delete it")
        self.execute("UPDATE datasets SET deleted = ? WHERE id = ?", (time.time(), dataset.id))
        return dataset

    def restore(self, name: str) -> Dataset:
        if not (dataset := self.get(name, deleted=True)):
            raise InputError(
                f"No dataset of that name was deleted in the last {RESTORE_DAYS} days.",
                hint="To bring back a removed row, give its number as row.",
            )
        self._require_keeper(dataset, "restore it")
        self._check_dataset_quota(restoring=True)
        name, copy = dataset.name, 1
        while self.get(name):
            name = f"{dataset.name[: MOST_NAME_LENGTH - 4]}-{(copy := copy + 1)}"
        self.execute(
            "UPDATE datasets SET deleted = NULL, name = ?, key = ? WHERE id = ?",
            (name, name.casefold(), dataset.id),
        )
        self._check_row_quotas(dataset)
        return self.find(name)

    def _require_keeper(self, dataset: Dataset, action: str) -> None:
        if not self.member.owns(dataset.creator):
            raise InputError(
                f"Only the creator of {dataset.name}, or a server manager, can {action}.",
                hint="Ask one of them.",
            )

    def _check_dataset_quota(self, restoring: bool = False) -> None:
        live = len(self.all())
        if live >= MOST_DATASETS:
            raise InputError(
                f"This server has {MOST_DATASETS} datasets, which is the limit.", hint="Delete one first."
            )
        if not restoring and live + len(self.all(deleted=True)) >= _WITH_DELETED * MOST_DATASETS:
            raise _too_much_deleted()

    def _check_row_quotas(self, dataset: Dataset) -> None:
        """After the write: raising rolls it back."""
        if self.size(dataset) > MOST_ROWS:
            raise InputError(
                f"A dataset holds at most {MOST_ROWS:,} rows, so nothing was added.", hint="Start another."
            )
        stored, live = self.execute(
            "SELECT count(*), total(removed IS NULL AND deleted IS NULL) "
            "FROM datasets JOIN samples ON samples.dataset = datasets.id WHERE server = ?",
            (self.scope.server,),
        ).fetchone()
        if live > MOST_SERVER_ROWS:
            raise InputError(
                f"A server holds at most {MOST_SERVER_ROWS:,} rows, so nothing was added.",
                hint="Delete a dataset first.",
            )
        if stored > _WITH_DELETED * MOST_SERVER_ROWS:
            raise _too_much_deleted()


def _too_much_deleted() -> InputError:
    return InputError(
        "This server has too much deleted data waiting to be erased, so nothing was added.",
        hint=f"Room comes back {RESTORE_DAYS} days after each deletion.",
    )
