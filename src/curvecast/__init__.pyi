"""The public names. Type checkers read this file, and so does the package, to load them."""

from . import features as features
from .data.audit.finding import Finding as Finding
from .data.kernels import kernel_matrix as kernel_matrix
from .data.tables.encoder import TableEncoder as TableEncoder
from .errors import ConvergenceWarning as ConvergenceWarning
from .errors import CurvecastWarning as CurvecastWarning
from .errors import FindingWarning as FindingWarning
from .errors import InputError as InputError
from .features.laziness import kernel_drift as kernel_drift
from .features.laziness import laziness as laziness
from .features.laziness import tangent_kernel as tangent_kernel
from .forecasting.calls import forecast as forecast
from .forecasting.calls import measure as measure
from .forecasting.calls import samples_needed as samples_needed
from .forecasting.comparing import compare as compare
from .forecasting.forecaster import Forecaster as Forecaster
from .gaussian.custom_teacher import ClassChannel as ClassChannel
from .gaussian.custom_teacher import LabelChannel as LabelChannel
from .gaussian.mixture import Mixture as Mixture
from .gaussian.random_features import RandomFeatureModel as RandomFeatureModel
from .gaussian.spectrum import Spectrum as Spectrum
from .io.read import read as read
from .io.spectrum_file import read_spectrum as read_spectrum
from .learners.class_weighted import ClassWeighted as ClassWeighted
from .learners.custom_loss import CustomLoss as CustomLoss
from .learners.penalties import CustomPenalty as CustomPenalty
from .results.comparison import Comparison as Comparison
from .results.curve import Curve as Curve
from .results.flow import Flow as Flow
from .results.loading import load as load
from .results.plan import Plan as Plan
from .sampling.estimate import estimate_spectrum as estimate_spectrum
from .sampling.generated import GeneratedData as GeneratedData
from .theory.analyses.bayes import bayes_error as bayes_error
from .theory.analyses.distributions import Distributions as Distributions
from .theory.analyses.distributions import distributions as distributions
from .theory.analyses.exponents import decay_exponents as decay_exponents
from .theory.analyses.flow import gradient_flow as gradient_flow
from .theory.separability import separability_threshold as separability_threshold
from .theory.solve import solve as solve
from .theory.sweep import sweep as sweep
from .training.models import LinearClassifier as LinearClassifier
from .training.models import LinearRegressor as LinearRegressor
from .training.simulate import simulate as simulate

__version__: str
