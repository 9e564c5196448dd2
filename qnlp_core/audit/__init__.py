"""Evidence: reports, verification, and the log of decisions."""
