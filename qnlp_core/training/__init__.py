"""Recipes, the training loop, its teachers and its made-up data, and the training of the parser."""
