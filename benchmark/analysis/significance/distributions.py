"""Tail probabilities for thousands of pairs at once."""

from functools import cache

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline
from scipy.stats import norm, studentized_range

Array = np.ndarray


@cache
def _log_range_tail(k: int) -> CubicSpline:
    """For the range of k standard normal values."""
    grid, z = np.linspace(0, 40, 2001), np.arange(-9, 29, 0.05)
    below = special.ndtr(z)
    share = np.minimum(special.ndtr(z - grid[:, None]) / below, 1 - 1e-16)
    density_of_largest = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * below ** (k - 1)
    any_beyond = -np.expm1((k - 1) * np.log1p(-share))
    tail = k * 0.05 * (any_beyond @ density_of_largest)
    return CubicSpline(grid, np.log(tail))


def range_tail(q: Array, k: int, df: float = np.inf) -> Array:
    """The studentized range's tail. scipy's takes minutes for the 19,900 pairs of 200 methods."""
    return _studentized(_log_range_tail(k), q, df)


@cache
def _log_gap_tail(others: int) -> CubicSpline:
    """For the widest gap between one standard normal value and some others."""
    grid, z = np.linspace(0, 40, 2001), np.arange(-29, 29, 0.05)
    beyond = special.ndtr(z - grid[:, None]) + special.ndtr(-z - grid[:, None])
    any_beyond = -np.expm1(others * np.log1p(-np.minimum(beyond, 1 - 1e-16)))
    return CubicSpline(grid, np.log(0.05 * any_beyond @ norm.pdf(z)))


def dunnett_tail(t: Array, others: int, df: float) -> Array:
    """Two-sided, for groups of one size. scipy's is a simulation, which blurs a small p."""
    return _studentized(_log_gap_tail(others), t * np.sqrt(2), df)


def _studentized(log_tail: CubicSpline, q: Array, df: float) -> Array:
    scales, weights = np.ones(1), np.ones(1)
    if np.isfinite(df):
        # The SD's estimate over its true value, on a grid that is even in its logarithm.
        low, high = np.sqrt(2 * special.gammaincinv(df / 2, [1e-18, 1 - 1e-15]) / df)
        scales = np.geomspace(low, high, 600)
        weights = special.softmax(df * (np.log(scales) - scales**2 / 2))
    total = sum(
        weight * np.exp(log_tail(np.minimum(np.asarray(q) * scale, 40)))
        for scale, weight in zip(scales, weights)
    )
    return np.asarray(np.minimum(total, 1.0))


@cache
def range_quantile(alpha: float, k: int) -> float:
    return float(studentized_range.isf(alpha, k, np.inf))


def t_tail(t: Array, df: float) -> Array:
    return np.asarray(2 * special.stdtr(df, -np.abs(t)))


def sign_tail(wins: Array, losses: Array) -> Array:
    decided = wins + losses
    return np.where(
        decided > 0,
        np.minimum(2 * special.bdtr(np.minimum(wins, losses), np.maximum(decided, 1), 0.5), 1),
        1.0,
    )
