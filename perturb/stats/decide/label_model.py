"""A model of which answers are hallucinated, from a few labels and all the detectors' scores.

It is a ridge probit regression on score ranks. One checker is often much better than the rest, so there are fits for
each detector whose priors let that one lead. The fits are averaged by how well they explain the labels.

The model is conditional on the scores. Labels that were chosen by their scores therefore do not bias it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import entr, log_ndtr, ndtr, ndtri, softmax

from perturb.stats.uncertainty import Flags, Floats, share_below

# The priors, as a mean and a standard deviation in log-odds. Those of the other detectors are for all of them together.
OTHERS = (0.3, 0.8)


class World(NamedTuple):
    """A guess at how good the best checker is."""

    chance: float  # before any label
    intercept: tuple[float, float]
    leader: tuple[float, float]
    unseen: float  # the share of errors that no checker's score shows, and that may be in any answer


WORLDS = (
    World(0.9, (-0.7, 1.5), (1.2, 0.6), unseen=0.2),  # fair
    World(0.07, (-2.0, 3.0), (4.0, 2.0), unseen=0.1),  # very good
    World(0.03, (-6.0, 12.0), (15.0, 6.0), unseen=0),  # all but faultless
)
LEAST_SHARE = 1e-3  # A fit with less is dropped.
PROBIT_VARIANCE = 8 / np.pi  # A normal distribution with this variance is close to the logistic curve.
DOUBT = 1.6  # The variance of the draws is widened by this, since no such model is quite right.
MOST_SWEEPS, DAMPING, TOLERANCE = 60, 0.6, 0.01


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
    unseen: Floats

    @classmethod
    def fit(cls, features: Floats, labels: Floats, weights: Floats) -> "LabelModel":
        """`labels` are 1 for hallucinated, 0 for supported and NaN for unknown."""
        known, detectors = ~np.isnan(labels), features.shape[1] - 1
        worlds, priors = [], []
        for leader, world in product(range(1, detectors + 1), WORLDS):
            prior = np.array([world.intercept, *[(OTHERS[0] / detectors, OTHERS[1] / detectors**0.5)] * detectors])
            prior[leader] = world.leader
            worlds.append(world)
            priors.append(prior)
        means, covariances, log_evidence = _posteriors(
            features[known], labels[known], weights[known], *np.moveaxis(np.array(priors), -1, 0)
        )
        shares = softmax(log_evidence + np.log([world.chance for world in worlds]))
        kept, unseen = shares >= LEAST_SHARE, np.array([world.unseen for world in worlds])
        return cls(features, shares[kept] / shares[kept].sum(), means[kept], covariances[kept], unseen[kept])

    def _predictions(self) -> tuple[Floats, Floats]:
        """Return, by fit and answer, the chance that it is hallucinated and the variance of its log-odds."""
        variances = ((self.features @ self.covariances) * self.features).sum(axis=-1)
        return ndtr(self.means @ self.features.T / np.sqrt(PROBIT_VARIANCE + variances)), variances

    @property
    def chances(self) -> Floats:
        """The chance that each answer is hallucinated, allowing for doubt about the coefficients."""
        return np.asarray(self.shares @ _with_unseen(self._predictions()[0], self.unseen))

    def draw_chances(self, draws: int, rng: np.random.Generator) -> Floats:
        fits = rng.choice(len(self.shares), draws, p=self.shares)
        noise = np.linalg.cholesky(DOUBT * self.covariances)[fits] @ rng.standard_normal(
            (draws, self.means.shape[1], 1)
        )
        log_odds = (self.means[fits] + noise[..., 0]) @ self.features.T
        unseen = self.unseen[fits] * rng.exponential(size=draws).clip(max=3)  # The share is only a guess.
        return _with_unseen(ndtr(log_odds / np.sqrt(PROBIT_VARIANCE)), unseen)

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


def _with_unseen(chances: Floats, unseen: Floats) -> Floats:
    """Spread a share of each fit's errors evenly over the answers, so that no low score is taken for a guarantee."""
    return np.asarray(chances + unseen[:, None] * (chances.mean(axis=1, keepdims=True) - chances))


def _entropy(chances: Floats) -> Floats:
    return np.asarray(entr(chances) + entr(1 - np.minimum(chances, 1)))


def _expected_entropy(log_odds: Floats, variances: Floats) -> Floats:
    """Return the entropy that would be left if the coefficients were known, by Houlsby's approximation."""
    width = PROBIT_VARIANCE * np.pi * np.log(2) / 2
    return np.asarray(
        np.log(2) * np.sqrt(width / (variances + width)) * np.exp(-(log_odds**2) / (2 * (variances + width)))
    )


def _posteriors(
    features: Floats, labels: Floats, weights: Floats, prior_means: Floats, prior_deviations: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each prior's posterior mean, covariance and log evidence, by expectation propagation.

    Each label is replaced by a normal factor on its answer's log-odds, and the factors are refined until they agree.
    Unlike Laplace's approximation, this stays right when one checker separates the labels perfectly.
    """
    signs, prior_precisions = 2 * labels - 1, prior_deviations**-2
    precisions, shifts = np.zeros((2, len(prior_means), len(labels)))
    for _ in range(MOST_SWEEPS):
        joint_precisions = (features.T * precisions[:, None]) @ features
        joint_precisions += prior_precisions[:, None] * np.eye(features.shape[1])
        joint_shifts = prior_precisions * prior_means + shifts @ features
        covariances = np.linalg.inv(joint_precisions)
        means = (covariances @ joint_shifts[..., None])[..., 0]
        log_odds, variances = means @ features.T, ((features @ covariances) * features).sum(axis=-1)

        # What the other labels say of each answer, and how its own label moves that.
        own_share = 1 / np.maximum(weights, 1)
        other_variances = 1 / (1 / variances - own_share * precisions)
        other_log_odds = other_variances * (log_odds / variances - own_share * shifts)
        spread = np.sqrt(PROBIT_VARIANCE + other_variances)
        margins = signs * other_log_odds / spread
        hazards = np.exp(-(margins**2) / 2 - log_ndtr(margins)) / np.sqrt(2 * np.pi)
        slopes, curvatures = signs * hazards / spread, hazards * (margins + hazards) / spread**2
        scale = weights / (1 - other_variances * curvatures)
        precision_steps = scale * curvatures - precisions
        shift_steps = scale * (slopes + other_log_odds * curvatures) - shifts
        if np.all(np.abs(shift_steps - log_odds * precision_steps) * np.sqrt(variances) < TOLERANCE):
            break
        precisions += DAMPING * precision_steps
        shifts += DAMPING * shift_steps

    of_labels = weights * log_ndtr(margins) + np.maximum(weights, 1) * (
        _log_partition(other_log_odds, other_variances) - _log_partition(log_odds, variances)
    )
    of_posterior = ((means * joint_shifts).sum(axis=1) + np.linalg.slogdet(covariances)[1]) / 2
    of_prior = _log_partition(prior_means, prior_deviations**2).sum(axis=1)
    return means, np.asarray(covariances), of_labels.sum(axis=1) + of_posterior - of_prior


def _log_partition(means: Floats, variances: Floats) -> Floats:
    return np.asarray((means**2 / variances + np.log(variances)) / 2)
