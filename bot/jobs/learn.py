"""/learn: one lesson, with its picture and how the last answer went."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bot.chart import DASHES, SERIES, Band, Chart, Curve, Layer, Note, Panel, Points
from bot.jobs.line import TwoPoints, line_chart
from bot.readers.sources import Upload
from bot.report import Report, Section
from solver.course.exercise import Exercise, mark
from solver.course.lessons import LESSONS, Lesson, position_of
from solver.game.tickets import SOURCE
from solver.wording import exact, listed

_SHOWN_ROWS = 6


@dataclass(frozen=True)
class LessonRequest:
    key: str
    seed: int = 0
    answers: tuple[str, ...] | None = None
    show_solution: bool = False


def mystery_file(exercise: Exercise) -> Upload:
    rows = [exercise.table, *zip(*exercise.table.values(), strict=True)]
    return Upload("mystery.csv", "".join(",".join(map(str, row)) + "\n" for row in rows).encode())


def run_lesson(request: LessonRequest) -> Report:
    position = position_of(request.key)
    lesson = LESSONS[position]
    exercise = lesson.exercise(request.seed)
    marking = None if request.answers is None else mark(exercise, request.answers)
    is_right, is_last = bool(marking and marking.is_right), lesson is LESSONS[-1]
    summary = [lesson.text]
    if marking:
        done = " That is the whole course. Next, try /discover on your alliance's own samples." * is_last
        summary = [
            f"✅ Right!{done}"
            if is_right
            else f"❌ Not quite. {marking.hint or 'Try again, or press Solution.'}"
        ]
        summary += [] if is_right else ["", lesson.text]
    sections = [Section("In NumPy", lesson.code, True)] if lesson.code else []
    sections.append(Section("Your turn", exercise.question))
    if exercise.table and len(next(iter(exercise.table.values()))) <= _SHOWN_ROWS:
        columns = [[name, *(exact(v, False) for v in values)] for name, values in exercise.table.items()]
        aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        sections.append(Section("Samples", "\n".join(map("  ".join, zip(*aligned, strict=True))), True))
    if is_right or request.show_solution:
        sections.append(Section("Worked solution", exercise.solution, True))
    return Report(
        title=f"{position + 1}. {lesson.title}",
        summary=summary,
        sections=sections,
        footer=f"{lesson.level} · lesson {position + 1} of {len(LESSONS)} · "
        + (
            "simulated numbers"
            if request.seed or lesson.picture == "columns"
            else f"worked case from {SOURCE}"
        ),
        data={"is_right": is_right},
        chart=_picture(lesson, exercise),
        files={"mystery.csv": mystery_file(exercise).data} if is_last else {},
        is_doubtful=bool(marking) and not is_right,
    )


def _picture(lesson: Lesson, exercise: Exercise) -> Chart:
    if lesson.picture == "triangle":
        return line_chart(TwoPoints(exercise.points[0], exercise.points[1], "km", "$"), with_numbers=False)
    if lesson.picture == "projection":
        return _projection()
    if lesson.picture == "columns":
        *inputs, (result, y) = ((name, np.array(values, float)) for name, values in exercise.table.items())
        panels = [Panel([Points(x, y)], name, result) for name, x in inputs]
        return Chart(
            f"{result} against {listed(name for name, _ in inputs)}.", panels[0], small=tuple(panels[1:])
        )
    xs = [x for x, _ in exercise.points]
    ends = [min(xs) - Fraction(1, 2), max(xs) + Fraction(1, 2)] if xs else [Fraction(0), Fraction(5000)]
    layers: list[Layer] = [
        Curve(list(map(float, ends)), [float(line.at(x)) for x in ends], colour, name, dashes)
        for (name, line), colour, dashes in zip(exercise.lines.items(), SERIES[1:], DASHES, strict=False)
    ]
    if not xs:
        if len(exercise.lines) == 1:
            base = float(next(iter(exercise.lines.values())).intercept)
            layers += [Points([0], [base], large=True), Note(0, base, "c, the base fare", "blue", "right")]
        labels = "distance (km)", "contribution" if exercise.table else "price ($)"
        return Chart(f"Straight lines against distance: {listed(exercise.lines)}.", Panel(layers, *labels))
    x, y = np.array(exercise.points, float).T
    if len(exercise.lines) == 1:
        predicted = float(next(iter(exercise.lines.values())).at(xs[-1]))
        layers += [
            Curve([x[-1]] * 2, [y[-1], predicted], "red", dashes=":"),
            Note(x[-1], (y[-1] + predicted) / 2, "residual", "red", "right"),
        ]
    return Chart(
        "Three samples that no single line passes through.",
        Panel([*layers, Points(x, y, large=True)], "x", "y"),
    )


def _projection() -> Chart:
    origin, shadow, tip = (2.2, 1.3), (6.4, 1.9), (6.4, 5.6)

    def segment(a: tuple[float, float], b: tuple[float, float]) -> tuple[list[float], list[float]]:
        return [a[0], b[0]], [a[1], b[1]]

    layers: list[Layer] = [
        Band([0, 2, 8, 10], [0, 0, 0, 3.4], [0, 3.4, 3.4, 3.4], "grey"),
        Curve([0, 8, 10, 2, 0], [0, 0, 3.4, 3.4, 0], "grey"),
        Curve(*segment(origin, (4.6, 0.55)), "green"),
        Curve(*segment(origin, (2.6, 2.8)), "green"),
        Curve(*segment(origin, shadow), "orange"),
        Curve(*segment(origin, tip), "blue"),
        Curve(*segment(shadow, tip), "red", dashes="--"),
        Curve([6.0, 6.0, 6.4], [1.85, 2.3, 2.35], "grey"),
        Points([tip[0]], [tip[1]], large=True),
        Points([shadow[0]], [shadow[1]], "orange", large=True),
        Note(*tip, "b, the samples", "blue", "right"),
        Note(6.4, 4.2, "the miss", "red", "right"),
        Note(*shadow, "best fit", "orange", "right"),
        Note(4.6, 0.55, "column of ones", "green", "right"),
        Note(2.2, 3.0, "column of x", "green", "above"),
    ]
    alt = (
        "b points out of the plane of A's two columns. "
        "The best fit is its shadow on that plane, at right angles to the miss."
    )
    return Chart(alt, Panel(layers, bare=True), heading="b, projected onto the plane of A's columns")
