"""Learners' programs with known rules and planted mistakes. The programs and their labels were written by a model."""
