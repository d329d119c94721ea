"""Exercises of 08_regression_trees."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from regressionlab.checking import Case, Function, Problem, Slip, Step, Value, made_by, model
from regressionlab.checking.draws import distinct, other_units, with_integers
from regressionlab.drills import listed

from . import public

Cost = Callable[[Any], Any]
"""What one side's labels add to a split's score."""


def _from_median(labels: Any) -> Any:
    return abs(labels - np.median(labels)).sum()


def _from_mean(labels: Any) -> Any:
    return abs(labels - labels.mean()).sum()


def _averaged(labels: Any) -> Any:
    return abs(labels - np.median(labels)).mean()


def _squares(labels: Any) -> Any:
    return ((labels - labels.mean()) ** 2).sum()


def _squares_from_median(labels: Any) -> Any:
    return ((labels - np.median(labels)) ** 2).sum()


def _score(x: Any, y: Any, threshold: float, cost: Cost = _from_median) -> Any:
    return sum(cost(side) for side in (y[x <= threshold], y[x > threshold]) if len(side))


_FROM_MEAN = "You measure distances from each side's mean. Q measures them from its median."
_AVERAGED = (
    "You average the distances on each side. Q adds them up, so that a large side counts for more "
    "than a small one."
)
_SQUARED = "You square the distances. Q adds up their sizes."


def _score_slips(answer_by: Callable[[Cost], Any], despite: Any = None) -> tuple[Slip, ...]:
    return (
        Slip(
            "mean as centre",
            _FROM_MEAN,
            answer=answer_by(_from_mean),
            despite=despite,
        ),
        Slip(
            "mean deviation",
            _AVERAGED,
            answer=answer_by(_averaged),
            despite=despite,
        ),
        Slip(
            "squared",
            _SQUARED,
            answer=answer_by(_squares),
            also=(answer_by(_squares_from_median),),
            despite=despite,
        ),
    )


def _scores_by_hand(y: Any, cost: Cost = _from_median) -> list[float]:
    return [_score(np.arange(5), y, threshold, cost) for threshold in range(4)]


_THRESHOLDS = tuple(f"the threshold {n + 0.5}" for n in range(4))


def _scores_problem(rng: Generator) -> Problem:
    # Five different labels, where the graded exercise repeats one.
    y = rng.choice(np.arange(-3.0, 8), 5, replace=False)
    scores, working = _scores_by_hand(y), []
    for cut, score in enumerate(scores, 1):
        costs = [
            f"{listed(side)} has median {np.median(side):g} and costs {_from_median(side):g}"
            for side in (y[:cut], y[cut:])
        ]
        working.append(f"At {cut - 0.5}: {'; '.join(costs)}. So Q = {score:g}.")
    question = f"For x = (0, 1, 2, 3, 4) and y = {listed(y)}, give Q at 0.5, 1.5, 2.5 and 3.5."
    slips = _score_slips(lambda cost: _scores_by_hand(y, cost))
    return Problem(question, scores, working, slips=slips, parts=_THRESHOLDS)


def _skewed(rng: Generator, count: int) -> Any:
    """Different labels, with means far enough from the medians to tell the two apart."""
    return rng.permutation(np.cumsum(rng.integers(1, 4, count) + 3 * np.arange(count))) / 2 - 4


def _score_cases(rng: Generator) -> Iterator[Case]:
    def scored(x: Any, y: Any, threshold: float, about: str = "") -> Case:
        return Case(about=about, x=x, y=y, threshold=float(threshold))

    x, y = rng.permutation([0.0, 1, 2, 3]), _skewed(rng, 4)
    yield scored(x, y, 2.5)
    yield from (scored(x, y, threshold, public.EMPTY) for threshold in (-0.5, 4))
    x, y = _shuffled(
        rng, [-3, -3, -1, 0, 0, 2, 2, 5, 6], np.array([9, -4, 1, 1, 2, 30, 12, 19, 12])
    )
    yield scored(x, y, 0, "the threshold equals some x")
    yield from with_integers(case := scored(x, y, -0.5), "x", "y")
    yield from other_units(case, "y")
    yield scored(x * 1e-8, y, -0.5e-8, "the x are very close together")


def _shuffled(rng: Generator, x: Any, y: Any) -> tuple[Any, Any]:
    """Planted points in any order, with labels changed in ways that move no split."""
    order = rng.permutation(len(x))
    y = np.array(y, dtype=float) * rng.choice([-3, -1, 1, 3]) + rng.integers(-9, 9)
    return np.array(x, dtype=float)[order], y[order]


def _best_cuts(x: Any, y: Any, cost: Cost = _from_median) -> list[float]:
    """A threshold for each split of the least score that leaves both sides non-empty."""
    cuts = np.unique(x)[:-1]
    scores = np.array([_score(x, y, cut, cost) for cut in cuts])
    return list(cuts[scores <= scores.min() + 1e-10 * abs(scores).max()])


_TELLING, _UNEVEN = "a few labels are wild", "the gaps between the x differ widely"
# For each slip: the score that it makes least, and the cases that were made to show it.
_OTHER_SCORES: dict[str, tuple[Cost, str]] = {
    "greatest Q": (lambda labels: -_from_median(labels), _UNEVEN),
    "mean as centre": (_from_mean, _TELLING),
    "mean deviation": (_averaged, _TELLING),
    "squared": (_squares, _TELLING),
}
# Means, squares, ranges and the widest jump all cut these elsewhere than Q does.
_WILD = [5, 12, 1, 0, 1, 12, 0, 27, 0], [0, 27, 1, 16, 3, 0, 0, 16, 5]


def _split_cases(rng: Generator) -> Iterator[Case]:
    def case(x: Any, y: Any, about: str) -> Case:
        """Several splits may tie, so `facts` lists them, by how many points go left."""
        facts = {"best": public.counts_left(x, _best_cuts(x, y))}
        for name, (cost, _) in _OTHER_SCORES.items():
            facts[name] = public.counts_left(x, _best_cuts(x, y, cost))
        return Case(about=about, facts=facts, x=x, y=y)

    x, y = np.array([0.0, 3, 1, 2]) + rng.integers(-4, 4), np.array([9.0, 3, 1, 2])
    yield case(
        x, y + rng.integers(-4, 4), "the points beside the best split are not listed together"
    )
    x, y = (np.arange(5) + 20 * rng.integers(-9, 9) + 1) / 8, np.array([3.0, 1, 2, 0, 40])
    yield case(x, y, "the best split cuts off the last point")
    yield case(x[[2, 0, 2, 0, 1, 1]], np.array([9.0, 0, 1, 2, 8, 0]), "some x are equal")
    # A cut among the equal x would score 0, in whichever order a sort leaves them.
    for labels in ([0, 0, 9, 9, 9], [0, 9, 0, 9, 9], [0, 9, 9, 0, 9]):
        yield case(x[[0, 1, 1, 1, 2]], np.array(labels, dtype=float), "some x are equal")
    yield case(x[[1, 1, 0, 0]], np.array([1.0, 3, 1, 3]), public.NO_GAIN)
    x, y = _shuffled(rng, [-90, -4, -3, 0, 1, 7, 500], [0, 1, 9, 11, 10, 12, 10])
    yield from with_integers(case(x, y, _UNEVEN), "x", "y")
    for labels in _WILD:
        yield case(*_shuffled(rng, np.arange(9) + rng.integers(-9, 9), labels), _TELLING)
    x, y = _shuffled(rng, [-3, -1, 1, 2], [1, 2, 7, 9])
    yield case(x * 1e-7, y * 1e-8, "the numbers are very small")
    yield case(x * 1e7, y * 8e7 / np.ptp(y), "the numbers are very large")


def _by_another_score(name: str, message: str) -> Slip:
    cost, about = _OTHER_SCORES[name]
    return Slip(
        name,
        message,
        answer=lambda x, y: _best_cuts(x, y, cost)[0],
        when=made_by(public.is_best_for, name, about),
    )


def _among_unsorted_midpoints(x: Any, y: Any, inside_only: bool = False) -> Any:
    midpoints = (x[1:] + x[:-1]) / 2
    tried = midpoints[midpoints < x.max()] if inside_only else midpoints
    return min(tried, key=lambda cut: _score(x, y, cut))


def _trees(x: Any, y: Any, depth: int) -> list[list[float]]:
    """The thresholds of each tree that some way of breaking the ties would grow."""
    if depth == 0 or x.min() == x.max():
        return [[]]
    return [
        [*left, cut, *right]
        for cut in _best_cuts(x, y)
        for left, right in product(
            _trees(x[x <= cut], y[x <= cut], depth - 1), _trees(x[x > cut], y[x > cut], depth - 1)
        )
    ]


def _tree_cases(rng: Generator) -> Iterator[Case]:
    def tree(x: Any, y: Any, depth: int, about: str = "") -> Case:
        facts = {
            name: [public.counts_left(x, cuts) for cuts in _trees(x, y, levels)]
            for name, levels in (("trees", depth), ("deeper", depth + 1), ("stumps", 1))
        }
        return Case(about=about, facts=facts, x=x, y=y, depth=depth)

    for count, depth in ((4, 1), (4, 0), (3, 4), (1, 2)):
        yield tree(
            distinct(rng, count), _skewed(rng, count), depth, "" if depth else "the depth is 0"
        )
    # Both sides split twice more, and the left one at 0.
    x, y = [-3, -1, 1, 2, 3, 5, 6, 8, 9, 12], [0, 1, 9, 11, 60, 64, 65, 90, 91, 97]
    yield tree(*_shuffled(rng, x, y), 3)
    yield tree(*_shuffled(rng, [1, 1, 2, 2, 3], [0, 1, 5, 7, 20]), 3, "some x are equal")
    yield tree(*_shuffled(rng, [1, 2, 3], [4, 4, 4]), 2, public.NO_GAIN)
    x, y = _shuffled(rng, np.arange(-6, 3), _WILD[0])
    yield from with_integers(tree(x, y, 1, _TELLING), "x", "y")
    x, y = _shuffled(rng, [1, 2, 3], [0, 1, 5])
    yield tree(x * 1e-7, y * 1e-8, 1, "the numbers are very small")


def _split_score_steps(x: Any, y: Any, threshold: float) -> Iterator[Step]:
    for name, side in (("left", y[x <= threshold]), ("right", y[x > threshold])):
        if len(side) > 1:
            yield Step(f"the labels on the {name}", side)
            yield Step(f"how far each is from the {name} median", abs(side - np.median(side)))
            yield Step(f"the {name} side's share of Q", abs(side - np.median(side)).sum())


def _best_split_steps(x: Any, y: Any) -> Iterator[Step]:
    values = np.unique(x)
    cuts = (values[:-1] + values[1:]) / 2
    if len(cuts) > 1:
        scores = [model.split_score(x, y, cut) for cut in cuts]
        yield Step("a threshold for each different split", cuts, (values[:-1],))
        yield Step("their scores", scores)


def _grow_tree_steps(x: Any, y: Any, depth: int) -> Iterator[Step]:
    if depth > 1 and x.min() < x.max():
        cut = model.best_split(x, y)
        yield Step("the first threshold", cut)
        yield Step("the labels that go left of it", y[x <= cut])
        yield Step("the labels that go right", y[x > cut])


EXERCISES = [
    Value(
        "split_scores_by_hand",
        parts=_THRESHOLDS,
        practice=_scores_problem,
        slips=_score_slips(lambda cost: _scores_by_hand(np.array([-1, 1, 3, 0, 3]), cost)),
        hints=(
            "For each threshold, list the labels on the left and on the right, and sort each list.",
            "With an even count, any centre between the middle two gives the same total.",
            "Add up every label's distance from its own side's median.",
        ),
    ),
    Function(
        "split_score",
        cases=_score_cases,
        steps=_split_score_steps,
        slips=(
            Slip(
                "strict",
                "It fails only when the threshold equals some x. Such a point goes to the left.",
                answer=lambda x, y, threshold: model.split_score(
                    x, y, np.nextafter(threshold, -np.inf)
                ),
            ),
            Slip(
                "empty side",
                "It fails only when a side is empty. That side has no median, and adds 0.",
                answer=lambda x, y, threshold: (
                    _score(x, y, threshold) if x.min() <= threshold < x.max() else np.nan
                ),
                when=public.has_an_empty_side,
            ),
            *_score_slips(
                lambda cost: partial(_score, cost=cost),
                despite=lambda case: case.about == public.EMPTY,
            ),
        ),
        hints=(
            "`y[x <= threshold]` picks out the labels on the left, with no need to sort.",
            "Loop over the two sides. Skip an empty one, and use `np.median` on the others.",
        ),
    ),
    Function(
        "best_split",
        cases=_split_cases,
        steps=_best_split_steps,
        accepts=public.is_a_best_split,
        picture=public.draw_splits,
        slips=(
            Slip(
                "empty side",
                "You try the largest x as a threshold. It sends every point left, and both sides "
                "must be non-empty.",
                answer=lambda x, y: min(x, key=lambda cut: _score(x, y, cut)),
                when=public.is_the_largest_x,
            ),
            _by_another_score(
                "greatest Q",
                "You return the split with the greatest Q. Q is a loss, so lower is better.",
            ),
            Slip(
                "unsorted midpoints",
                "You try the midpoints of points that are listed next to each other, and x is "
                "not sorted. That misses some gaps.",
                answer=_among_unsorted_midpoints,
                also=(lambda x, y: _among_unsorted_midpoints(x[::-1], y[::-1], inside_only=True),),
            ),
            _by_another_score("mean as centre", _FROM_MEAN),
            _by_another_score("mean deviation", _AVERAGED),
            _by_another_score("squared", _SQUARED),
        ),
        hints=(
            "`np.unique(x)` gives the different values of x, sorted.",
            "Try the midpoint of each neighbouring pair, and keep the one with the least score.",
        ),
    ),
    Function(
        "grow_tree",
        cases=_tree_cases,
        steps=_grow_tree_steps,
        any_length=True,
        accepts=public.is_a_greedy_tree,
        picture=public.draw_splits,
        slips=(
            Slip(
                "too deep",
                "Your tree is one level too deep. Depth 0 makes no split, and depth 1 makes one.",
                answer=lambda x, y, depth: model.grow_tree(x, y, depth + 1),
                when=public.is_one_level_too_deep,
            ),
            Slip(
                "one split",
                "Your first split is a best one, but the tree stops there. Go on to split each "
                "side, even if that does not lower Q.",
                answer=lambda x, y, depth: model.grow_tree(x, y, min(depth, 1)),
                when=public.is_one_split,
            ),
            Slip(
                "stops early",
                "It makes no split where none lowers Q. This tree stops only at depth 0, or where "
                "all the x are equal.",
                answer=lambda x, y, depth: model.grow_tree(x, y, depth) if np.ptp(y) else [],
                when=public.stops_early,
            ),
        ),
        hints=(
            "Deal first with the two cases that return an empty list.",
            "Otherwise find the best split, and call `grow_tree` on each side with `depth - 1`.",
            "Join three lists with `+`: the left thresholds, this one, and the right ones.",
        ),
    ),
]
