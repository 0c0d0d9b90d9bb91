"""A file's rows as a model gets them, with all that was done to them and found in them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curvecast.cli.feature_maps import MapChoice
from curvecast.cli.flags import Reading
from curvecast.cli.shell import quoted
from curvecast.data.tables.names import counted, fold
from curvecast.errors import FlatteryWarning, holding_warnings, warn
from curvecast.io import duplicates
from curvecast.io.labelled import LabelledFile
from curvecast.results.calls import Call
from curvecast.results.curve import Alarm, Curve


@dataclass(frozen=True)
class FeatureSet:
    file: Path
    reading: Reading
    data: LabelledFile
    steps: tuple[Call, ...]
    """What turns the file's rows into `data.X`."""
    alarms: tuple[Alarm, ...]

    @classmethod
    def read(
        cls,
        file: Path,
        reading: Reading,
        unlabelled: Path | None,
        test: Path | None,
        *,
        scale: bool,
    ) -> "FeatureSet":
        with holding_warnings() as held:
            data = reading.read(file, unlabelled, test, scale=scale)
            if reading.group is None:
                _warn_of_repeated_identifier(data, reading)
        for warning in held:
            warn(warning)
        alarms = [Alarm(w.finding, w.remedy) for w in held if isinstance(w, FlatteryWarning)]
        steps = [Call.of(data.encoder)] if data.encoder else []
        return cls(file, reading, data, tuple(steps), tuple(alarms))

    def mapped(self, mapping: MapChoice) -> "FeatureSet":
        data, transformers = mapping.applied(self.data)
        return replace(self, data=data, steps=(*self.steps, *map(Call.of, transformers)))

    def described(self, curve: Curve, *, in_percent: bool) -> Curve:
        """A curve of `data.X`, as one of the file."""
        assert curve.recipe
        return replace(
            curve,
            recipe=replace(curve.recipe, steps=(*self.steps, *curve.recipe.steps)),
            alarms=(*self.alarms, *curve.alarms),
            in_percent=in_percent,
        )

    def left_out(self) -> dict[str, list[str]]:
        """Every such column, by the reason."""
        from curvecast.data.tables.kinds import Kind

        if self.data.encoder is None:
            return {Kind.DROPPED.value: self.reading.drop} if self.reading.drop else {}
        found: dict[str, list[str]] = {}
        for name, spelling in self.data.encoder.kinds_.items():
            kind = Kind[spelling.upper()]
            if not kind.is_feature:
                reason = kind.value if kind is Kind.DROPPED else f"as {kind.value}"
                found.setdefault(reason, []).append(str(name))
        return found

    def read_arguments(self) -> dict[str, Any]:
        """Those of `cc.read`. The target is named, in case the file gains a column."""
        arguments = self.reading.read_arguments()
        has_own_target = self.data.encoder is not None and self.reading.labels is None
        return arguments | {"target": self.data.target} if has_own_target else arguments


def without_duplicates(sets: list[FeatureSet]) -> list[FeatureSet]:
    kept = duplicates.without_duplicates([each.data for each in sets])
    return [replace(each, data=data) for each, data in zip(sets, kept, strict=True)]


def _warn_of_repeated_identifier(data: LabelledFile, reading: Reading) -> None:
    """Dropping the column is no remedy, since the rows of one patient stay alike."""
    if data.frame is None or data.test is not None:
        return
    from curvecast.data.audit.repeats import find_repeated_identifier

    declared = {fold(name) for name in reading.categorical or ()}
    others = [name for name in data.frame.columns if fold(name) not in declared]
    if found := find_repeated_identifier(data.frame[others]):
        name = quoted(str(found.name))
        finding = (
            f"The column {found.name!r} looks like repeated identifiers: "
            f"{counted(len(data.y), 'row')} share {counted(found.values, 'value')}."
        )
        remedy = (
            "A model that is tested on someone it has already seen looks better than it will on "
            f"someone new. Add --group {name}; or, if new rows will have these same values, "
            f"--categorical {name}."
        )
        warn(FlatteryWarning(finding, remedy))
