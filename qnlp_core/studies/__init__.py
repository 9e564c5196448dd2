"""Measurements over whole data sets, as tables. Only the papers' own figures are typed in."""
