"""The second paper: quantum kernels and a variational classifier, as scikit-learn estimators."""
