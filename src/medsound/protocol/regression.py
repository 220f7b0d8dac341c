"""Small regressions, of which a study fits thousands. A library's checks would take longer."""

import numpy as np

MOST_STEPS, CLOSE_ENOUGH = 50, 1e-7


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    bounded = np.clip(probabilities, 1e-12, 1 - 1e-12)
    return np.log(bounded) - np.log1p(-bounded)


def logistic(
    design: np.ndarray,
    truth: np.ndarray,
    penalties: np.ndarray,
    weights: np.ndarray | float = 1.0,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    """The coefficients of a logistic regression with a ridge penalty on each, by Newton's method.

    `design` has a column of ones if an intercept is wanted, and `offset` is added to the logits.
    """

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ coefficients + offset
        misfit = weights * (np.logaddexp(0, logits) - truth * logits)
        return misfit.sum() + penalties @ coefficients**2 / 2, logits

    coefficients = np.zeros(design.shape[1])
    lowest, logits = loss(coefficients)
    for _ in range(MOST_STEPS):
        chances = sigmoid(logits)
        gradient = design.T @ (weights * (chances - truth)) + penalties * coefficients
        curvature = (design.T * (weights * chances * (1 - chances))) @ design
        step = np.linalg.solve(curvature + np.diag(penalties + 1e-9), gradient)
        if step @ gradient < CLOSE_ENOUGH:
            break
        while (tried := loss(coefficients - step))[0] > lowest:
            step /= 2
        coefficients, (lowest, logits) = coefficients - step, tried
    return coefficients


def unexplained(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What a ridge regression on the other rows leaves of each row of `values`.

    Each column gets the penalty that leaves the least.
    """
    centred, wanted = design - design.mean(axis=0), values - values.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    rotated, left = centred @ axes, []
    for penalty in 10.0 ** np.arange(-1, 7):
        shrink = 1 / (variances.clip(0) + penalty)
        leverage = rotated**2 @ shrink + 1 / len(values)
        fitted = rotated @ (shrink[:, None] * (rotated.T @ wanted))
        left.append((wanted - fitted) / (1 - leverage[:, None]))
    best = np.square(left).sum(axis=1).argmin(axis=0)
    return np.array(left)[best, :, np.arange(len(best))].T
