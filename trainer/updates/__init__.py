"""Relate a new model to an old one: add text to it, or rotate onto it."""
