"""From texts to a few features: the paper's counts and PCA, or supervised linear scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion
from sklearn.svm import LinearSVC

from qnlp_core.circuits.gates import Floats

_WORDS: dict[str, Any] = {"token_pattern": r"\S+", "lowercase": False}
_WEIGHTED: dict[str, Any] = {"sublinear_tf": True, "lowercase": False}


def vectorisers(
    reduction: str, vocabularies: Sequence[Sequence[str] | None] = (None, None)
) -> FeatureUnion:
    """The first view is always of words."""
    if reduction == "pca":
        return FeatureUnion([("words", CountVectorizer(vocabulary=vocabularies[0], **_WORDS))])
    words = TfidfVectorizer(ngram_range=(1, 2), vocabulary=vocabularies[0], **(_WORDS | _WEIGHTED))
    letters = TfidfVectorizer(
        analyzer="char_wb",
        ngram_range=(2, 5),
        max_features=60_000,
        vocabulary=vocabularies[1],
        **_WEIGHTED,
    )
    return FeatureUnion([("words", words), ("letters", letters)])


class LinearBayes(MultinomialNB):
    """Naive Bayes with the linear score that the other learners have."""

    def _contrast(self, by_class: Floats) -> Floats:
        return by_class[1:] - by_class[:1] if len(by_class) == 2 else by_class - by_class.mean(0)

    @property
    def coef_(self) -> Floats:
        return self._contrast(self.feature_log_prob_)

    @property
    def intercept_(self) -> Floats:
        return self._contrast(self.class_log_prior_)

    def decision_function(self, X: Any) -> Floats:
        scores = np.asarray(X @ self.coef_.T + self.intercept_)
        return scores[:, 0] if scores.shape[1] == 1 else scores


def learners() -> list[tuple[str, BaseEstimator]]:
    """Each gives one feature for two classes, and one for each class otherwise. The best come first."""
    return [
        ("svm", LinearSVC(C=0.5, class_weight="balanced", random_state=0)),
        ("bayes", LinearBayes(alpha=0.1)),
        ("sparse", LinearSVC(C=0.5, penalty="l1", tol=1e-2, random_state=0)),
        ("ridge", RidgeClassifier(alpha=1.0, solver="sparse_cg")),
        ("logistic", LogisticRegression(C=3, solver="newton-cg")),
        ("soft svm", LinearSVC(C=0.03, class_weight="balanced", random_state=0)),
    ]
