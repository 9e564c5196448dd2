"""Whole documents: from a PDF, Word, HTML or text file to its sentences and their places."""
