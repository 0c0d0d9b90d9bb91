"""The half of the equations that concerns the samples: from a state to the hats.

A channel here is a teacher together with a loss. The public `ClassChannel` and `LabelChannel` are
teachers alone.
"""

from curvecast.gaussian.scenario import Scenario
from curvecast.gaussian.teachers import LinearTeacher
from curvecast.learners.losses import Loss
from curvecast.theory.channels.base import Channel
from curvecast.theory.channels.classes import Classes, Margins
from curvecast.theory.channels.coupled import Coupled
from curvecast.theory.channels.regression import CentredResiduals, RealLabels, Residuals


def channel_for(scenario: Scenario, loss: Loss, *, labelled: bool = False) -> Channel:
    """The one with the fewest nodes. With `labelled`, its nodes must carry their true labels."""
    if not loss.separable:
        kind: type[Channel] = Coupled
    elif scenario.task.is_classification:
        kind = Margins if scenario.symmetric and not labelled else Classes
    elif isinstance(scenario.teacher, LinearTeacher) and loss.on_residuals and not labelled:
        kind = CentredResiduals if scenario.symmetric else Residuals
    else:
        kind = RealLabels
    return kind(scenario, loss)
