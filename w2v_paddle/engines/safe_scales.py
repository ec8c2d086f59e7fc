"""How much of several copies' summed change a row can take without overshooting.

While the weights are small, all copies make the same change, and the merge rule would count it once: learning
would stall. But the loss is then nearly flat along every row, since its curvature is at most the slope of
the sigmoid times the other table's squared norms. So the changes can be added up.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job, Weights

SAMPLED_ROWS = 256  # the first of a table, which are the busiest
GROWN = 1.0  # a squared norm from which the plain rule does as well on text, and saves an exchange
STEEPEST_SLOPE = 0.25


def _mean_square(table: np.ndarray) -> float:
    return float(np.square(table[:SAMPLED_ROWS]).sum(axis=1).mean())


def curvatures(job: Job, merged: Weights, copies: Mapping[str, Sequence[np.ndarray]]) -> dict[str, float]:
    """For a unit of load on a row of each table; none once the tables have grown, or but for plain SGD."""
    config = job.config
    is_known = config.model != "glove" and config.optimizer == "sgd" and "softmax" not in config.loss
    if not is_known or job.layer or min(_mean_square(merged[name]) for name in (INPUTS, OUTPUTS)) > GROWN:
        return {}
    sums = np.array(
        [*(sum(map(_mean_square, copies[name])) for name in (INPUTS, OUTPUTS)), len(copies[INPUTS])]
    )
    job.ranks.add(sums)
    of_inputs, of_outputs = STEEPEST_SLOPE * sums[:2] / sums[2]
    # An input's load counts two outputs, where it meets all of a window's.
    return {INPUTS: of_outputs * job.stream.output_shares.sum() / 2, OUTPUTS: of_inputs}


def safe_scales(curvature: float, loads: np.ndarray) -> np.ndarray:
    return (1 / np.maximum(1, curvature * loads)).astype(np.float32)
