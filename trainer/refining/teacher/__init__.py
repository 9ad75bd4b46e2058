"""Fit word vectors to a teacher, on the user's own text. `lesson.py` has the steps, and docs/teacher.md the method."""
