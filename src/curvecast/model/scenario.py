"""A model of the data, with a teacher, a loss and a metric: what `solve` and `simulate` share."""

from dataclasses import dataclass

from curvecast.checks import as_number
from curvecast.errors import InputError
from curvecast.model.losses import Loss, as_loss
from curvecast.model.metrics import Metric, MetricArgument, as_metric
from curvecast.model.spectrum import Spectrum
from curvecast.model.teachers import Teacher, as_teacher


@dataclass(frozen=True)
class Scenario:
    spectrum: Spectrum
    loss: Loss
    teacher: Teacher
    noise: float
    metric: Metric

    @property
    def field_variance(self) -> float:
        """Of the teacher's field with its noise."""
        return self.spectrum.rho + self.noise


def as_scenario(
    model: Spectrum, loss: str | Loss, teacher: str | Teacher, noise: float, metric: MetricArgument
) -> Scenario:
    if not isinstance(model, Spectrum):
        raise InputError(
            f"model must be a Spectrum, but its type is {type(model).__name__}. Build one with "
            "Spectrum(...) or Spectrum.from_data(X, y), or call forecast(X, y) on real data."
        )
    loss, noise = as_loss(loss), as_number("noise", noise)
    teacher = as_teacher(teacher, loss)
    if model.rho + noise == 0 and not teacher.random:
        raise InputError(
            "rho and noise are both zero, so every label is the same. For labels without signal, "
            "set cross to zero and keep rho or noise positive."
        )
    return Scenario(
        model, loss, teacher, noise, as_metric(metric, teacher.task, loss, model.rho + noise)
    )
