"""A Layer's SGD step as one kernel: sampling, forward, backward and update without leaving the cache."""
