"""A model of which answers are hallucinated, from a few labels and all the detectors' scores.

It is a ridge logistic regression on score ranks. One checker is often much better than the rest, so there are fits for
each detector whose priors let that one lead. The fits are averaged by how well they explain the labels.

The model is conditional on the scores. Labels that were chosen by their scores therefore do not bias it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, log_expit, ndtr, ndtri, softmax

from perturb.stats.uncertainty import Flags, Floats, share_below

# The priors, as a mean and a standard deviation in log-odds. Those of the other detectors are for all of them together.
OTHERS = (0.3, 0.8)
WORLDS = (  # the intercept, the leading detector, and the chance of each before any label
    ((-0.7, 1.5), (1.2, 0.6), 0.9),  # The best checker is fair.
    ((-2.0, 3.0), (4.0, 2.0), 0.07),  # It is very good.
    ((-6.0, 12.0), (15.0, 6.0), 0.03),  # It is all but faultless.
)
LEAST_SHARE = 1e-3  # A fit with less is dropped.
PROBIT_VARIANCE = 8 / np.pi  # A normal distribution with this variance is close to the logistic curve.
DOUBT = 1.6  # The variance of the draws is widened by this, since no such model is quite right.
NEWTON_STEPS, LONGEST_STEP = 30, 3


def features_of(scores: Floats) -> Floats:
    """Return a constant and each detector's normal scores, from scores by detector and answer. A missing score is 0."""
    features = np.zeros((scores.shape[1], len(scores) + 1))
    features[:, 0] = 1
    for column, row in enumerate(scores, 1):
        present = ~np.isnan(row)
        features[present, column] = ndtri(share_below(row[present], row[present]))
    return features


class LabelModel(NamedTuple):
    """The posterior of the coefficients, as a mixture of normal distributions with one for each fit."""

    features: Floats
    shares: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def fit(cls, features: Floats, labels: Floats, weights: Floats) -> "LabelModel":
        """`labels` are 1 for hallucinated, 0 for supported and NaN for unknown."""
        known, detectors = ~np.isnan(labels), features.shape[1] - 1
        fits = []
        for leader, (intercept, slope, chance) in product(range(1, detectors + 1), WORLDS):
            prior = np.array([intercept, *[(OTHERS[0] / detectors, OTHERS[1] / detectors**0.5)] * detectors])
            prior[leader] = slope
            mode, covariance, fit = _laplace(features[known], labels[known], weights[known], *prior.T)
            fits.append((mode, covariance, fit + np.log(chance)))
        means, covariances, log_evidence = (np.array(part) for part in zip(*fits, strict=True))
        shares = softmax(log_evidence)
        kept = shares >= LEAST_SHARE
        return cls(features, shares[kept] / shares[kept].sum(), means[kept], covariances[kept])

    def _predictions(self) -> tuple[Floats, Floats]:
        """Return, by fit and answer, the chance that it is hallucinated and the variance of its log-odds."""
        variances = ((self.features @ self.covariances) * self.features).sum(axis=-1)
        return ndtr(self.means @ self.features.T / np.sqrt(PROBIT_VARIANCE + variances)), variances

    @property
    def chances(self) -> Floats:
        """The chance that each answer is hallucinated, allowing for doubt about the coefficients."""
        return np.asarray(self.shares @ self._predictions()[0])

    def draw_chances(self, draws: int, rng: np.random.Generator) -> Floats:
        fits = rng.choice(len(self.shares), draws, p=self.shares)
        noise = np.linalg.cholesky(DOUBT * self.covariances)[fits] @ rng.standard_normal(
            (draws, self.means.shape[1], 1)
        )
        return np.asarray(expit((self.means[fits] + noise[..., 0]) @ self.features.T))

    def most_informative(self, allowed: Flags, count: int) -> list[int]:
        """Pick the answers whose labels would tell most: about the coefficients, and about which fit is right.

        After each pick the fits are taken to be as sure as that label would make them, so that the picks differ.
        """
        model, allowed, picks = self, allowed.copy(), list[int]()
        for _ in range(min(count, int(allowed.sum()))):
            chances, variances = model._predictions()
            doubt = chances * (1 - chances)
            within_fits = model.shares @ (
                _entropy(chances) - _expected_entropy(model.means @ model.features.T, variances)
            )
            between_fits = _entropy(model.shares @ chances) - model.shares @ _entropy(chances)
            pick = int(np.where(allowed, within_fits + between_fits / (1 + len(picks)), -1).argmax())
            picks.append(pick)
            allowed[pick] = False
            directions = model.covariances @ model.features[pick]
            gains = doubt[:, pick] / (1 + doubt[:, pick] * variances[:, pick])
            model = model._replace(
                covariances=model.covariances - np.einsum("f,fi,fj->fij", gains, directions, directions)
            )
        return picks


def _entropy(chances: Floats) -> Floats:
    return np.asarray(entr(chances) + entr(1 - np.minimum(chances, 1)))


def _expected_entropy(log_odds: Floats, variances: Floats) -> Floats:
    """Return the entropy that would be left if the coefficients were known, by Houlsby's approximation."""
    width = PROBIT_VARIANCE * np.pi * np.log(2) / 2
    return np.asarray(
        np.log(2) * np.sqrt(width / (variances + width)) * np.exp(-(log_odds**2) / (2 * (variances + width)))
    )


def _laplace(
    features: Floats, labels: Floats, weights: Floats, prior_mean: Floats, prior_deviation: Floats
) -> tuple[Floats, Floats, float]:
    """Return the posterior's mode and covariance, by Newton's method, and the log evidence up to a constant."""
    coefficients, precision = prior_mean.copy(), prior_deviation**-2
    for _ in range(NEWTON_STEPS):
        chances = expit(features @ coefficients)
        gradient = features.T @ (weights * (labels - chances)) - precision * (coefficients - prior_mean)
        hessian = np.diag(precision) + (features.T * (weights * chances * (1 - chances))) @ features
        step = np.linalg.solve(hessian, gradient)
        coefficients += step / max(1, np.abs(step).max() / LONGEST_STEP)
        if np.abs(step).max() < 1e-4:
            break
    log_odds = features @ coefficients
    log_likelihood = weights @ (labels * log_odds + log_expit(-log_odds))
    penalty = precision @ (coefficients - prior_mean) ** 2 + np.linalg.slogdet(hessian)[1] - np.log(precision).sum()
    return coefficients, np.linalg.inv(hessian), float(log_likelihood - penalty / 2)
