"""Places inside a law where it can be edited, each with a way to put the edit back."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from solver.discovery.structure import Bands, Factor, Group, Term

T = TypeVar("T")


class Site(NamedTuple):
    group: Group
    trail: tuple[tuple[Group, int, int], ...]  # From the outside in: group, which term, which factor.

    def put(self, group: Factor) -> Group:
        """The whole law, with this in the place of the site's group."""
        for outer, term, factor in reversed(self.trail):
            factors = replaced(outer.terms[term].factors, factor, group)
            group = outer._replace(
                terms=replaced(outer.terms, term, outer.terms[term]._replace(factors=factors))
            )
        assert isinstance(group, Group)
        return group

    def put_terms(self, position: int, *terms: Term) -> Group:
        return self.put(self.group._replace(terms=replaced(self.group.terms, position, *terms)))

    def put_factors(self, term: int, position: int, *factors: Factor) -> Group:
        old = self.group.terms[term]
        return self.put_terms(term, old._replace(factors=replaced(old.factors, position, *factors)))


def replaced(items: tuple[T, ...], position: int, *new: T) -> tuple[T, ...]:
    """A position past the end appends."""
    return (*items[:position], *new, *items[position + 1 :])


def sites(group: Group, trail: tuple[tuple[Group, int, int], ...] = ()) -> Iterator[Site]:
    yield Site(group, trail)
    for t, term in enumerate(group.terms):
        for f, factor in enumerate(term.factors):
            if isinstance(factor, Group):
                yield from sites(factor, (*trail, (group, t, f)))


def bands_in(law: Group) -> list[tuple[Bands, Callable[[Bands], Group]]]:
    return [
        (factor, partial(site.put_factors, t, f))
        for site in sites(law)
        for t, term in enumerate(site.group.terms)
        for f, factor in enumerate(term.factors)
        if isinstance(factor, Bands)
    ]
