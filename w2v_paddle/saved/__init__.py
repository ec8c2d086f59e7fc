"""The project's own format: run folders, and what is in them."""
