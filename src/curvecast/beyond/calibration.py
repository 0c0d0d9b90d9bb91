"""Every constant of a forecast that was tuned on data, and does not follow from the theory."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Blend:
    """How one kind of learner's fall in log error is made of the theory's and its own."""

    theory_power: float
    """What the fall in ridge's squared error is multiplied by."""
    bend: float = 0.0
    """How soon that fades. Late gains only bring scores nearer to ±1, and change few signs."""
    own_share: float = 0.0
    """What the fall along the learner's own course is multiplied by."""
    exact_own_share: float = 0.0
    """What is added to that where the training error is zero."""
    hoped_own_share: float
    """The band's lower edge reaches this multiple of that fall."""
    misfit_share: float
    """The deviation of the blend's miss, as a share of its fall."""


@dataclass(frozen=True, kw_only=True)
class Calibration:
    # The prior on the teacher, whose weight on an eigenvalue ω has the variance s·ωᵃ.
    exponent_mean: float = -0.3
    """Of a."""
    exponent_spread: float = 0.4
    """The standard deviation of a."""
    usual_noise_share: float = 0.75
    """Real labels are never linear, so a noise below this share of the pilot's error is doubted."""
    noise_share_spread: float = 0.25
    """The doubt first grows as a normal's, with this deviation in the logarithm."""
    regression_tail_power: float = 2.6
    """It then grows as this power, for real labels."""
    classification_tail_power: float = 10.0
    """And as this one, for classes."""
    shared_outputs_power: float = 1 / 3
    """K outputs share the model's errors, so they count as K to this power."""

    # The population's spectrum, as a power law with a cut-off.
    full_rank_share: float = 0.97
    """From a rank of this share of the distinct rows, the spectrum may go on past the sample's."""
    fitted_rows_share: float = 0.85
    """The law is fitted down to the eigenvalue whose index is this share of the rows,"""
    fitted_rank_share: float = 0.97
    """or this share of the rank, if that comes first."""
    freedom_tolerance: float = 0.003
    """The relative misfit that is allowed in the sample's degrees of freedom."""
    log_shift_spread: float = 2.0
    """The prior deviation of the logarithm of the power law's shift."""
    cutoff_spread: float = 3.0
    """The prior deviation of its cut-off's rate."""
    overlap_smoothing: float = 0.15
    """The relative width over which a sample axis is spread among the population's."""

    # The shape, for each kind of learner.
    ridge: Blend = Blend(theory_power=1.11, hoped_own_share=0.8, misfit_share=0.25)
    other_regression: Blend = Blend(
        theory_power=0.75, own_share=0.26, hoped_own_share=0.99, misfit_share=0.89
    )
    two_classes: Blend = Blend(
        theory_power=0.9,
        bend=2.5,
        own_share=0.15,
        exact_own_share=0.64,
        hoped_own_share=1.72,
        misfit_share=0.61,
    )
    many_classes: Blend = Blend(
        theory_power=0.95,
        bend=2.5,
        own_share=0.32,
        exact_own_share=0.16,
        hoped_own_share=1.01,
        misfit_share=0.29,
    )
    softmax: Blend = Blend(
        theory_power=0.73,
        bend=2.5,
        own_share=0.46,
        exact_own_share=0.07,
        hoped_own_share=1.52,
        misfit_share=0.29,
    )
    classifier: Blend = Blend(
        theory_power=1.2,
        bend=2.5,
        own_share=0.4,
        exact_own_share=0.05,
        hoped_own_share=1.1,
        misfit_share=0.55,
    )
    regressor: Blend = Blend(
        theory_power=0.4, own_share=0.7, hoped_own_share=1.45, misfit_share=0.55
    )
    grouped_own_share: float = 0.22
    """What groups add to a blend's own share, since the theory takes the rows as independent."""
    unaided_own_share: float = 0.8
    """The own share where the rows cannot be turned into numbers, so that there is no theory."""
    steepest_power: float = 1.2
    """The most that the learner's own course may fall by, as a power of n."""
    train_fall_steps: float = 2.3
    """For how many more doublings a training error that falls is taken to go on."""
    masking_rows: float = 14.0
    """With fewer rows a class, least squares' training error is mostly from unequal counts."""
    exact_fit_share: float = 0.02
    """A training error below about this share of the test error counts as zero."""
    rate_resolution: float = 0.5
    """This many mistakes are added to both ends of the last step."""

    # The height beyond the pilot.
    model_level_share: float = 0.28
    """How far ridge's height moves from the pilot's towards the Gaussian model's."""
    largest_level_drop: float = 2.0
    """The most, in logarithms, by which that model's height is taken to be lower."""
    largest_level_share: float = 0.9
    """The most of the forecast fall that a corrected height may undo."""
    largest_luck: float = 2.0
    """The most, in deviations of the pilot's noise, that unlabelled rows may move the height."""
    narrowest_margin_share: float = 0.03
    """The least share of the rows, nearest the boundary, that is taken to hold the mistakes."""
    model_lam_share: float = 0.5
    """How far the best penalty moves from the pilot's towards the model's."""
    lam_leeway: float = 5.0
    """The most by which it is then a multiple of the model's, or the model's of it."""
    least_harm: float = 0.05
    """The harm, in log error, below which a fixed penalty's misfit fades as 1/n."""
    most_predictable: float = 0.98
    """The largest share of a sign teacher's field that is taken to be linear in the features."""
    balanced_share: float = 0.45
    """From this share of the rarer class, two classes are modelled as balanced."""

    # Whether there is anything to learn.
    enough_evidence: float = 2.5
    """The log Bayes factor against pure noise at which the odds are taken as even."""
    evidence_sharpness: float = 2.0
    """How fast the belief rises past it."""
    lead_discount: float = 3.0
    """What is taken off the log likelihood of a lead over the baseline, for having tuned lam."""

    # The band.
    shared_rows: float = 1.2
    """The rows are the training sets' source too, which widens their noise as a test set."""
    one_sided_noise: float = 1.2
    """Precision and recall may be better by this much more of the noise: a pilot with a weak signal
    gets a model that hardly predicts."""
    few_rows: float = 1.5
    """The method's relative error inside the pilot is this over n,"""
    gap_share: float = 0.02
    """and this share of the relative gap to the training error."""
    skew: float = 2.0
    """Unbounded costs stretch the upper edge by this times their relative noise,"""
    largest_skew: float = 0.5
    """up to this."""
    rate_peak_share: float = 0.3
    """An error rate levels off at chance, so it feels this share of a peak's noise."""
    penalty_misfit_share: float = 0.3
    """The deviation of a fixed penalty's harm, as a share of it."""
    gap_misfit_share: float = 0.14
    """This share of the relative gap to the training error is a further deviation, far ahead."""
    weak_ranking_doubt: float = 0.3
    """How far a score such as AUC may yet fall from the baseline, as a deviation in log error."""
    raw_scores_doubt: float = 0.35
    """The deviation of a ranking by many classes' raw scores, which a weaker penalty can spoil."""
    few_groups: float = 0.27
    """This over the root of the number of groups is a further deviation, as few show little."""
    small_pilot_rows: float = 8.0
    """This over the pilot's size is a further deviation for each decade ahead."""
    noise_kept: float = 0.85
    """The share of the pilot's noise that is left far ahead, where its rows train little."""
    quiet_quantile: float = 0.3
    """The lower edge reaches this quantile of the fall, without the doubt of quiet labels."""
    least_lead: float = 0.005
    """A relative lead below this is never clear."""

    # The gain's band.
    gain_noise_share: float = 0.28
    """The deviation of a fall in log error from the pilot on, over the pilot's relative noise."""
    inside_fall_share: float = 0.11
    """That of a fall inside the pilot, as a share of it."""
    gain_shape_share: float = 0.7
    """The share of the shape's deviation that a gain bears."""

    # When to warn.
    rows_a_class: int = 8
    """With fewer training rows in some class, a forecast is rough."""
    smallest_pilot: int = 30
    """A smaller one says next to nothing about larger sizes."""
    farthest_reach: int = 100
    """A pilot cannot tell what happens past this many times its size."""


CALIBRATION = Calibration()
