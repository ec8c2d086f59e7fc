"""Pictures of vectors, as PNG or SVG."""

from w2v_paddle.vectors.plots.maps import plot_pairs, plot_words

__all__ = ["plot_pairs", "plot_words"]
