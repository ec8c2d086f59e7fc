"""Vectors at work: duplicate questions, document categories, and a scikit-learn transformer."""
