"""Multinomial logistic regression of the win on the features, by Newton's method.

One game gives one result for all of its positions, which is a noisy target. So after a first fit to
the results, each position's target becomes a blend of the chances at the later ones and the result,
as in TD(λ). That also makes the chances agree from step to step, which keeps luck out of play.
"""

import numpy as np
from numpy.typing import NDArray

from roundtrip.tools.review.samples import Floats, Samples

Matrix = NDArray[np.float64]

_LAMBDA = 0.85
_RESULT_STEPS = 6
_BLENDED_STEPS = 10
_RIDGE = 0.3
_CURVATURE_POSITIONS = 60_000
_CHUNK = 4_000
_MOST_HALVINGS = 12


def fit(samples: Samples) -> Matrix:
    """The weights, by feature and then by term of the context."""
    weights = np.zeros((samples.rows.shape[2], samples.contexts.shape[1]))
    targets = samples.results
    for step in range(_RESULT_STEPS + _BLENDED_STEPS):
        predicted = chances(samples, weights)
        if step >= _RESULT_STEPS:
            targets = _blended(samples, predicted)
        if step <= _RESULT_STEPS:
            curvature = _curvature(samples, predicted) + _RIDGE * np.eye(weights.size)
        errors = np.einsum("ps,psf->pf", targets - predicted, samples.rows)
        slope = errors.T.astype(float) @ samples.contexts - _RIDGE * weights
        change = np.linalg.solve(curvature, slope.ravel()).reshape(weights.shape)
        loss = _loss(predicted, targets, weights)
        for _ in range(_MOST_HALVINGS):
            if _loss(chances(samples, weights + change), targets, weights + change) < loss:
                weights += change
                break
            change /= 2
    return weights


def chances(samples: Samples, weights: Matrix) -> Floats:
    scores = np.einsum("psf,pf->ps", samples.rows, samples.contexts @ weights.T.astype(np.float32))
    scores[~samples.in_play] = -np.inf
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _loss(predicted: Floats, targets: Floats, weights: Matrix) -> float:
    entropy = -(targets * np.log(predicted + 1e-30)).sum(dtype=float)
    return float(entropy + _RIDGE / 2 * (weights**2).sum())


def _blended(samples: Samples, predicted: Floats) -> Floats:
    targets = samples.results.copy()
    order = np.argsort(samples.to_go, kind="stable")
    for at in np.split(order, np.cumsum(np.bincount(samples.to_go))[:-1])[1:]:
        targets[at] = (1 - _LAMBDA) * predicted[at + 1] + _LAMBDA * targets[at + 1]
    return targets


def _curvature(samples: Samples, predicted: Floats) -> Matrix:
    """The loss's second derivatives, estimated from evenly spaced positions."""
    stride = 1 + len(predicted) // _CURVATURE_POSITIONS
    size = samples.rows.shape[2] * samples.contexts.shape[1]
    total = np.zeros((size, size))
    for first in range(0, len(predicted), stride * _CHUNK):
        part = slice(first, first + stride * _CHUNK, stride)
        rows, odds = samples.rows[part], predicted[part][:, :, None]
        centred = (rows - (odds * rows).sum(axis=1, keepdims=True)) * np.sqrt(odds)
        terms = centred[..., None] * samples.contexts[part][:, None, None, :]
        flat = terms[samples.in_play[part]].reshape(-1, size).astype(float)
        total += flat.T @ flat
    return total * stride
