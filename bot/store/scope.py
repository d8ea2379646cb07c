"""Who is asking. Every query of stored data goes through a Scope, and so names one server."""

import re
import sqlite3
from dataclasses import dataclass

from solver.errors import InputError

MOST_NAME_LENGTH = 40


@dataclass(frozen=True)
class Member:
    server: int | None  # None in a direct message, where nothing is stored.
    id: int | None  # None for the host, at the terminal.
    is_manager: bool = False

    def owns(self, author: int | None) -> bool:
        return self.is_manager or (author is not None and author == self.id)


@dataclass(frozen=True)
class Scope:
    connection: sqlite3.Connection
    member: Member

    @property
    def server(self) -> int:
        if self.member.server is None:
            raise InputError(
                "Datasets and saved formulas belong to a server.", hint="Use this command in one."
            )
        return self.member.server


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not re.fullmatch(rf"\w[\w .-]{{0,{MOST_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"That will not do as the name of a {what}.",
            hint=f"Use up to {MOST_NAME_LENGTH} letters, digits, spaces, dots, - or _.",
        )
    return name
