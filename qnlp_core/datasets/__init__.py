"""Building the project's data files from their publishers' files, by lists of row hashes."""
