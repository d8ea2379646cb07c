"""Which lesson each learner has reached."""

from bot.store.scope import Scope


def current_lesson(scope: Scope) -> str | None:
    found = scope.connection.execute(
        "SELECT lesson FROM progress WHERE member = ?", (scope.member.id,)
    ).fetchone()
    return found[0] if found else None


def remember_lesson(scope: Scope, lesson: str) -> None:
    scope.connection.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (scope.member.id, lesson))
