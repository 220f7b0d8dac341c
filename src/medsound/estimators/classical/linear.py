"""Logistic regression. The first of the candidates is taken where nothing can be compared."""

from typing import Any


def linear_probes() -> list[Any]:
    """For hundreds or thousands of features, which need a heavy penalty on few people."""
    return _regressions(0.0008, 0.0002, 0.004)


def regressions() -> list[Any]:
    return _regressions(0.003, 0.01, 0.03, 0.1)


def _regressions(*inverse_penalties: float) -> list[Any]:
    from sklearn.linear_model import LogisticRegression

    return [LogisticRegression(C=c, max_iter=1000) for c in inverse_penalties]
