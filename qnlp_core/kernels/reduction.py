"""From texts to a few features: the paper's counts and PCA, or supervised linear scores."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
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
    """What turns cleaned texts into vectors. The first vectoriser is always of words."""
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


class _Linear:
    """The linear score that scikit-learn's own linear models have."""

    classes_: Any
    coef_: Floats
    intercept_: Floats

    def decision_function(self, X: Any) -> Floats:
        scores = np.asarray(X @ self.coef_.T + self.intercept_)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


class LinearBayes(_Linear, MultinomialNB):
    """Naive Bayes, with its log-probabilities as the coefficients of a linear score."""

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        self.coef_, self.intercept_ = (
            values[1:] - values[:1] if len(values) == 2 else values - values.mean(0)
            for values in (self.feature_log_prob_, self.class_log_prior_)
        )
        return self


class BayesWeightedSVM(_Linear, ClassifierMixin, BaseEstimator):
    """NBSVM (Wang and Manning 2012): an SVM on features scaled by their log ratio of counts."""

    def fit(self, X: Any, y: Any) -> Self:
        ratios = np.abs(LinearBayes().fit((X > 0).astype(float), y).coef_).max(0)
        svm = LinearSVC(C=0.5, random_state=0).fit(X.multiply(ratios).tocsr(), y)
        self.classes_, self.coef_, self.intercept_ = (
            svm.classes_,
            svm.coef_ * ratios,
            svm.intercept_,
        )
        return self


def learners() -> list[tuple[str, BaseEstimator]]:
    """The linear classifiers whose scores are the supervised features, the best first."""
    return [
        ("weighted", BayesWeightedSVM()),
        ("svm", LinearSVC(C=0.5, class_weight="balanced", random_state=0)),
        ("bayes", LinearBayes(alpha=0.1)),
        ("ridge", RidgeClassifier(alpha=1.0, solver="sparse_cg")),
        ("logistic", LogisticRegression(C=3, solver="newton-cg")),
        ("soft svm", LinearSVC(C=0.03, class_weight="balanced", random_state=0)),
    ]
