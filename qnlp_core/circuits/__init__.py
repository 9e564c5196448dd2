"""From chunks to circuits, and their exact simulation."""
