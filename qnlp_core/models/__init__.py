"""Angles before the Bloch vectors, a head after them, and the bundles that hold both."""
