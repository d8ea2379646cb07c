"""A beam search over shapes, ranked by description length and bounded by a count of fits."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from solver.arrays import Array
from solver.discovery.growth import Libraries, growth_moves, row_weights
from solver.discovery.pruning import prunings
from solver.discovery.scales import Scale, knee_for
from solver.discovery.seeds import simple_seeds, sparse_seeds
from solver.discovery.simplify import simplified
from solver.discovery.sites import bands_in
from solver.discovery.structure import Group, Power, is_product, outline, parts, plain, term
from solver.discovery.tuning import Candidate, Effort, fitted, rescaled

# In units of Effort, of which one core does about 100,000 a second.
_MOST_EFFORT = 280_000
_PATIENCE = 140_000.0  # Without a better law.
_PATIENCE_WHEN_EXACT = 25_000  # For each number in the law.
_DETOUR = 25.0  # The handicap, in nats, of a shape that grew from a better one.
_LANES = ("tiny", "product", "best", "short", "product", "best", "tiny", "product", "short", "best")
_GROWTHS = 10
_MOST_PARTS = 36
_TRIES_OF_A_SHAPE = 2


def search(x: Array, y: Array, resolution: float, progress: Callable[[float], None]) -> list[Candidate]:
    """Every shape that was fitted, best first."""
    return _Search(x, y, resolution).run(progress)


class _Search:
    def __init__(self, x: Array, y: Array, resolution: float) -> None:
        self.absolute = Scale(x, y, resolution)
        self.rounded = [self.absolute, *(replace(self.absolute, shift=s * resolution) for s in (0.5, -0.5))]
        self.relative = replace(self.absolute, knee=knee_for(y, resolution))
        self.libraries = Libraries.of(x)
        self.pool: dict[str, Candidate] = {}
        self.tries: Counter[tuple[str, float | None]] = Counter()
        self.expanded: dict[str, float] = {}
        self.detours: set[str] = set()
        self.products: set[str] = set()
        self.effort, self.allowance, self.best = Effort(), _PATIENCE, np.inf

    def run(self, progress: Callable[[float], None]) -> list[Candidate]:
        for scale in (self.relative, self.absolute):
            weights = np.ones(len(scale.y)) * scale.slope(scale.y)
            for seed in (*simple_seeds(scale), *sparse_seeds(scale, self.libraries.monomials, weights)):
                self.attempt(seed, scale, weights)
        for key in self.foundations():
            self.expand(key, as_product=False)
        turn = 0
        while self.effort.spent < self.allowance and (parent := self.next_parent(turn)):
            self.expand(*parent)
            turn += 1
            if turn in (3, 12):  # By now the typos are known, and cannot mislead the sparse sums.
                leader = self.ranked()[0]
                for seed in sparse_seeds(leader.scale, self.libraries.monomials, row_weights(leader)):
                    self.attempt(seed, leader.scale, row_weights(leader))
            progress(self.effort.spent / self.allowance)
        return self.pruned()

    def foundations(self) -> list[str]:
        """A constant and the best straight line. Steps and kinks grow from these, however badly they fit."""
        lines = [simplified(plain(term(1, Power(column)), term(1))) for column in range(len(self.absolute.x))]
        for line in lines:
            self.attempt(line, self.absolute, np.ones(len(self.absolute.y)))
        keys = sorted(
            filter(self.pool.__contains__, map(outline, lines)), key=lambda key: self.pool[key].cost
        )
        return [outline(plain(term(1))), *keys[:1]]

    def pruned(self) -> list[Candidate]:
        """However the search ended, its leader must carry nothing needless."""
        for _ in range(10):
            leader = self.ranked()[0]
            for law in prunings(leader.law, leader.scale.x):
                self.attempt(law, leader.scale, row_weights(leader))
                if self.best < leader.cost:
                    break
            else:
                break
        return self.ranked()

    def ranked(self) -> list[Candidate]:
        return sorted(self.pool.values(), key=lambda candidate: candidate.cost)

    def next_parent(self, turn: int) -> tuple[str, bool] | None:
        """Lanes take turns, so that one early, tangled success cannot use up the whole search.

        Returns the shape, and whether it may only grow into plain products.
        """
        waiting = [key for key, found in self.pool.items() if found.cost < self.expanded.get(key, np.inf) - 3]
        lane = _LANES[turn % len(_LANES)]
        products = [key for key in waiting if key in self.products]
        size_cost = len(self.absolute.y) / 16 if lane == "short" else 0

        def priority(key: str) -> float:
            return self.pool[key].cost + size_cost * self.pool[key].unknowns + _DETOUR * (key in self.detours)

        if lane == "tiny":
            waiting = [key for key in waiting if self.pool[key].unknowns <= 1 + (turn > 0)] or waiting
        in_lane = lane == "product" and bool(products)
        return (min(products if in_lane else waiting, key=priority), in_lane) if waiting else None

    def expand(self, key: str, as_product: bool) -> None:
        for scale in (self.relative, self.absolute):
            self.keep(self.fit(self.pool[key].law, scale, 30))
        parent = self.pool[key]
        self.expanded[key] = parent.cost
        weights, best_before = row_weights(parent), self.best
        for law in prunings(parent.law, parent.scale.x):
            self.attempt(law, parent.scale, weights)
            if self.best < best_before - 1 and parent.cost <= best_before:
                return  # Grow the leaner leader instead.
        known = set(self.pool)
        self.effort.add(parent.law, parent.scale, 10 * len(parent.scale.x))
        # Small shapes are quick to fit, so many more kinds of curve get a proper try on them.
        breadth = 3 if parent.unknowns <= 2 and not as_product else 1
        moves = growth_moves(parent, self.libraries, 4 * breadth)
        for products_only, most in (
            (True, _GROWTHS if as_product else 3),
            (False, 4 if as_product else breadth * _GROWTHS),
        ):
            grown = 0
            for move in moves[: 60 * breadth]:
                if grown >= most or (move.worth > 8 and grown >= 2):
                    break
                laws = [law for law in move.build() if not products_only or is_product(simplified(law))]
                moves = [other for other in moves if other is not move] if laws else moves
                grown += sum(self.attempt(law, parent.scale, weights) for law in laws)
        self.detours |= {new for new in self.pool.keys() - known if self.pool[new].cost > parent.cost}

    def attempt(self, law: Group, scale: Scale, weights: Array) -> bool:
        law = simplified(rescaled(law, scale, weights) if len(law.terms) > 1 else law)
        key = outline(law)
        known = self.pool.get(key)
        # Thresholds can settle in the wrong place, so shapes with them get more tries.
        most_tries = _TRIES_OF_A_SHAPE * (4 if bands_in(law) else 1)
        if self.tries[key, scale.knee] >= most_tries or len(parts(law)) > _MOST_PARTS:
            return False
        candidate = self.fit(rescaled(law, scale, weights), scale, 12)
        # A try that found a better optimum does not count: the next start may find a better one still.
        self.tries[key, scale.knee] += not (known and candidate and known.cost - candidate.cost > 1)
        self.keep(candidate)
        return True

    def fit(self, law: Group, scale: Scale, steps: int) -> Candidate | None:
        best = fitted(law, scale, steps, self.effort)
        if (
            best
            and best.cost < self.best + len(scale.y)
            and best.spread < (30 if scale.knee else 3) * scale.least_spread
        ):
            # So close that rounding matters: y may have been floored, which no law should have to explain.
            others = [
                fitted(best.law, other, steps, self.effort) for other in self.rounded if other is not scale
            ]
            best = min(filter(None, [best, *others]), key=lambda candidate: candidate.cost)
        return best

    def keep(self, candidate: Candidate | None) -> None:
        if candidate is None:
            return
        key = outline(candidate.law)
        if key not in self.pool or candidate.cost < self.pool[key].cost:
            self.pool[key] = candidate
            if is_product(candidate.law):
                self.products.add(key)
        if candidate.cost < self.best - 1:
            is_exact = candidate.spread < 1.2 * candidate.scale.least_spread and not len(candidate.typos)
            patience = _PATIENCE_WHEN_EXACT * candidate.unknowns if is_exact else _PATIENCE
            self.allowance = min(_MOST_EFFORT, self.effort.spent + min(patience, _PATIENCE))
        self.best = min(self.best, candidate.cost)
