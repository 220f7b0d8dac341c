"""Logistic regression, as a probe of a pretrained encoder's features."""

from typing import Any


def linear_probes() -> list[Any]:
    from sklearn.linear_model import LogisticRegression

    return [LogisticRegression(C=c, max_iter=1000) for c in (0.003, 0.01, 0.03, 0.1)]
