import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogs._wrapping import wrapped


@pytest.mark.parametrize(
    "lines",
    [
        ["contribution = k × distance", "  × (3 - ci/100)"],
        ["y = 0.007311 × distance", "  - 0.2777 × cost_index + 36.09"],
        ["distance = 4200, ci = 100,", "  contribution = 530"],
        ["Since 2026-02-06 it is off by a", "  factor of 0.90 ± 0.01."],
    ],
)
def test_long_lines_break_between_whole_parts(lines):
    assert wrapped(" ".join([lines[0], lines[1].lstrip()])).split("\n") == lines


@given(st.text(" \n()+×,=ab", max_size=300))
def test_only_spaces_change(code):
    assert wrapped(code).split() == code.split()
