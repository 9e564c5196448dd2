"""From text to words to chunks."""
