"""Measurements over whole data sets, as tables. Only the papers' own numbers are typed in."""
