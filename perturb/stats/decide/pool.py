"""A run's whole answers, with what is known of each: the pool that labels are asked from and costs are counted on."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np

from perturb.records import Case, DataInfo
from perturb.scoring.combination import COMBINATION
from perturb.stats.decide.label_model import LabelModel, features_of
from perturb.stats.table import EDITED, RunTable, Table
from perturb.stats.uncertainty import Flags, Floats

FEWEST_LABELS = 5  # of each sort, for a decision to rest on them


def _label_in_data(case: Case, data: DataInfo) -> bool | None:
    """An answer that should pass is known to be supported if it has that label, or if all the data has labels."""
    return True if case.expect == "flag" else case.hallucinated if data.unlabelled else False


@dataclass(frozen=True)
class Pool:
    answers: Table
    detectors: list[str]
    labels: Floats  # 1 for hallucinated, 0 for supported, and NaN for unknown
    weights: Floats  # how many of the data's answers each stands for; 0 for one that was not drawn at random
    label_weights: Floats

    @classmethod
    def of(cls, run: RunTable) -> Self:
        """A run samples the data's labelled hallucinations apart from its other answers, so the weights undo that."""
        answers, data = run.answers, run.manifest.data
        in_data = np.array([_label_in_data(case, data) for case in answers.cases], dtype=float)
        by_user = np.array([run.labelled.get(case.item_id) for case in answers.cases], dtype=float)
        sampled = {case.item_id for case in run.contents.untouched}
        in_sample = np.array([case.item_id in sampled for case in answers.cases], dtype=bool)
        weights, label_weights = np.zeros(len(answers)), np.ones(len(answers))
        for rows, total in ((in_sample, data.items - data.hallucinated), (in_data == 1, data.hallucinated)):
            weights[rows] = total / max(rows.sum(), 1)
        labelled_in_data = data.items - data.unlabelled
        for label, total in ((0, labelled_in_data - data.hallucinated), (1, data.hallucinated)):
            if (rows := in_data == label).any():
                label_weights[rows] = (total / labelled_in_data) / (rows.sum() / (~np.isnan(in_data)).sum())
        detectors = [name for name in run.scored if answers.detector(name).type != COMBINATION]
        return cls(answers, detectors, np.where(np.isnan(by_user), in_data, by_user), weights, label_weights)

    @property
    def errors(self) -> int:
        return int((self.labels == 1).sum())

    @property
    def supported(self) -> int:
        return int((self.labels == 0).sum())

    @property
    def unlabelled(self) -> int:
        return int((np.isnan(self.labels) & (self.weights > 0)).sum())

    @cached_property
    def model(self) -> LabelModel:
        positions = [self.answers.position(name) for name in self.detectors]
        return LabelModel.fit(features_of(self.answers.scores[positions, :, EDITED]), self.labels, self.label_weights)

    @cached_property
    def _can_be_asked(self) -> Flags:
        """The answers of the random sample. Of those with the same texts, one is enough."""
        sampled = np.flatnonzero(self.weights > 0)
        texts = attrgetter("question", "passages", "passage_ids", "answer")
        rows = {texts(self.answers.cases[row]): row for row in sampled[::-1]}
        return np.isin(np.arange(len(self.answers)), [*rows.values()])

    def next_to_label(self, count: int, skipped: set[str]) -> list[int]:
        """Return the rows of the unlabelled answers that would teach most. `skipped` holds item ids to pass over."""
        is_skipped = np.array([case.item_id in skipped for case in self.answers.cases], dtype=bool)
        return self.model.most_informative(np.isnan(self.labels) & self._can_be_asked & ~is_skipped, count)
