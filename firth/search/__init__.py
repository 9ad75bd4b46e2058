"""Nearest rows of a table of vectors. Nothing here knows what a word is."""
