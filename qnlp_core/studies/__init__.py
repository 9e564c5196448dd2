"""Measurements over whole data sets, as tables. No figure in them is typed in but the papers' own."""
