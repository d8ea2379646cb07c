"""The database for async code: one connection on one thread, and one transaction for each call."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from bot.store.database import connect, scrub, transaction
from bot.store.scope import Member, Scope

T = TypeVar("T")


class Store:
    connection: sqlite3.Connection

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")
        self._is_open = False

    async def _run(self, action: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, action)

    async def open(self) -> None:
        if not self._is_open:
            self.connection, self._is_open = await self._run(lambda: connect(self._path)), True

    async def read(self, member: Member, action: Callable[[Scope], T]) -> T:
        return await self._run(lambda: self._transact(member, action, writing=False))

    async def write(self, member: Member, action: Callable[[Scope], T]) -> T:
        """Returns only once the change is on disk."""
        return await self._run(lambda: self._transact(member, action, writing=True))

    async def erase(self, action: Callable[[sqlite3.Connection], T]) -> T:
        result = await self.write(Member(None, None), lambda scope: action(scope.connection))
        await self._run(lambda: scrub(self.connection))
        return result

    def _transact(self, member: Member, action: Callable[[Scope], T], writing: bool) -> T:
        with transaction(self.connection, writing):
            return action(Scope(self.connection, member))

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self._run(self.connection.close)
        self._thread.shutdown()
