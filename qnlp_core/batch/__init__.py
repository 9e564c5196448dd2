"""Screening whole files: in memory for a page, or streamed over cores and clusters."""
