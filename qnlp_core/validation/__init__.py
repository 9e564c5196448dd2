"""Validating a model of any family on a user's own rows."""
