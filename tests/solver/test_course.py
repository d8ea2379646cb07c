import pytest

from solver.course.exercise import mark
from solver.course.lessons import LESSONS


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.key)
def test_fresh_exercises_accept_their_answers_and_vary(lesson):
    exercises = [lesson.exercise(seed) for seed in range(15)]
    for exercise in exercises:
        typed = list(map(str, exercise.answers.values()))
        assert mark(exercise, typed).is_right
        assert not mark(exercise, ["123456"] * len(typed)).is_right
    assert len({str(exercise.answers) for exercise in exercises}) > 2


@pytest.mark.parametrize("lesson", LESSONS[:-1], ids=lambda lesson: lesson.key)
def test_each_slip_in_a_worked_case_gets_its_own_hint(lesson):
    exercise = lesson.exercise(0)
    for slip in exercise.slips:
        marking = mark(exercise, ["7777" if answer is None else str(answer) for answer in slip.answers])
        assert (marking.is_right, marking.hint) == (False, slip.hint)
