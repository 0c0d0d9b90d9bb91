"""A fixed l1 beyond the pilot. It weighs against a sum over the rows, so its harm fades as 1/n."""

import numpy as np

from curvecast.inside.estimate import Estimate


def with_fading_l1(own: Estimate, plain: Estimate, harm: float, nearness: float) -> Estimate:
    """`own` is carried on from the pilot's height, and `plain` is the best model without l1.

    `harm` is the gap between their log errors on the pilot, and `nearness` its size over n.
    """
    error = plain.test_error * np.exp(harm * nearness)
    if not (harm > 0 and error < own.test_error):
        return own
    # While l1 holds weights at zero, its harm fades more slowly.
    doubt = harm * (np.sqrt(nearness) - nearness)
    share = error / own.test_error
    faded = own._replace(
        test_error=error, train_error=share * own.train_error, deviations=share * own.deviations
    )
    return faded.widened(min(doubt, -np.log(share)))
