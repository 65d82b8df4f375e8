"""`prove` and `interpolate` read a domain alike, and never guess between two boxes."""

import numpy as np
import pytest

import lemmaformer as lf
from lemmaformer.support.boxes import read_box
from tests.library.frames import Frame

FIRST = lf.VectorTransformer(np.eye(2), lf.Transformer([[0, 0]], []), [[1, 0]])


def interpolated(domain):
    return lf.interpolate(lambda x: x[:, 0], dx=2, dy=1, M=1, domain=domain)


def proved(domain):
    return lf.prove(FIRST, lambda x, y: y[0] <= 1, domain=domain)


@pytest.mark.parametrize("use", [interpolated, proved])
@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        ([[0, 2], [1, 3]], "could be intervals, or two corners.*list of tuples.*two arrays"),
        (np.stack([[0, 1], [2, 3]]), "could be intervals"),
        (((0, 2), (1, 3)), "could be intervals"),
        (([0, 2], [1, 3]), "could be intervals"),
        ([np.array([0, 2]), np.array([1, 3])], "could be intervals"),
        ([(1, 0), (2, 3)], r"empty.*\(1.0, 0.0\)"),
        ((np.array([0, 3]), np.array([1, 2])), r"empty.*\(3.0, 2.0\)"),
        ((1, 0), "empty"),
        ((0, np.inf), "finite"),
        ((np.nan, 1), "finite"),
        ((0, None), "finite"),
        (None, "an interval"),
        ([], "an interval"),
        (np.array(1), "an interval"),
        ({0: 5, 1: 6}, "an interval"),
        (np.linspace(0, 1, 5), r"does not fit an input of shape \(2,\)"),
        ([(0, 1)] * 3, "does not fit"),
        ([(0, 1), 5], "does not fit"),
        ((np.zeros(3), np.ones(3)), "does not fit"),
    ],
)
def test_a_bad_domain_is_refused_with_the_cause(use, domain, cause):
    with pytest.raises(ValueError, match=cause):
        use(domain)


@pytest.mark.parametrize(
    ("domain", "top"),
    [
        ([(0, 2), (1, 3)], 2),
        ((np.array([0, 2]), np.array([1, 3])), 1),
        (([0, 0], [1, 1]), 1),
        ([[0, 9], [2, 3]], 9),  # as corners it would be empty
        ((0, [1, 5]), 1),
        ((0, (1, 5)), 1),
        (Frame(low=[250, 5], high=[400, 9]), 400),
    ],
)
def test_both_tools_read_one_box(domain, top):
    assert interpolated(domain).domain[1][0] == top
    assert proved(domain).outcome == ("pass" if top <= 1 else "fail")


@pytest.mark.parametrize(
    "domain", [[(0, 0), (2, 2)], [(0, 0), (2, 3)], [[0, 0], [2, 2]], [[0, 2], [0, 2]]]
)
def test_a_square_is_never_proved_on_one_point(domain):
    with pytest.raises(ValueError, match="could be intervals"):
        proved(domain)


def test_a_flat_corner_of_a_square_input_could_be_for_rows_or_tokens():
    with pytest.raises(ValueError, match="does not fit"):
        read_box((np.array([0, 10]), np.array([1, 20])), (2, 2))
    low, high = read_box((0, np.array([[1], [20]])), (2, 2))
    assert not low.any() and high.tolist() == [[1, 1], [20, 20]]


@pytest.mark.parametrize("shape", [(1,), (2,), (3,), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3)])
def test_any_spelling_gives_the_box_that_was_meant_or_is_refused(shape):
    def tuples(nested):
        return list(map(tuples, nested)) if isinstance(nested[0], list) else tuple(nested)

    rng = np.random.default_rng(0)
    for _ in range(60):
        low = rng.integers(-2, 3, shape)
        corners = np.stack([low, low + rng.integers(1, 4, shape)])
        intervals = np.moveaxis(corners, 0, -1)
        for flat in (False, True):
            for sure in (tuple(corners), tuples(intervals.tolist())):
                assert (read_box(sure, shape, flat=flat) == corners).all()
            lists = corners.tolist()
            for loose in (corners, lists, tuple(lists), intervals, intervals.tolist()):
                try:
                    assert (read_box(loose, shape, flat=flat) == corners).all()
                except ValueError as error:
                    assert "could be intervals" in str(error)
