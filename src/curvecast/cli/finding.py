"""What the command found out about one set of features, beyond the library's result."""

from dataclasses import dataclass, replace
from typing import Any

from curvecast.cli.checking import train_along
from curvecast.cli.feature_set import FeatureSet
from curvecast.cli.question import Question
from curvecast.forecasting.cautions import shows_learning
from curvecast.forecasting.forecaster import Forecaster
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.softmax_lead import SoftmaxLead, softmax_lead
from curvecast.progress import progress_bar
from curvecast.results.answer import Answer
from curvecast.results.curve import Curve
from curvecast.results.curve_words import softmax_advice
from curvecast.results.plan import Plan
from curvecast.results.records import Record
from curvecast.results.words import Price


@dataclass(frozen=True)
class Finding:
    rows: FeatureSet
    curve: Curve
    plan: Plan | None
    forecaster: Forecaster
    planner: Planner | None
    measured: Curve | None = None
    softmax: SoftmaxLead | None = None

    def completed(self, question: Question) -> "Finding":
        in_percent = question.is_goal_in_percent
        curve = self.rows.described(self.curve, in_percent=in_percent)
        assert curve.high is not None
        if curve.shows_learning is None and not (curve.high < curve.baseline).any():
            curve = replace(curve, shows_learning=shows_learning(self.forecaster.belief))
        plan = self.plan
        if plan:
            plan = replace(plan, curve=self.rows.described(plan.curve, in_percent=in_percent))
        softmax = None
        if question.loss == "auto":
            with progress_bar("Trying softmax"):
                softmax = softmax_lead(self.forecaster.problem)
        data = self.rows.data
        measured = None
        if question.check:
            measured = train_along(curve, data.X, data.y, question.row_options(data))
        return replace(self, curve=curve, plan=plan, measured=measured, softmax=softmax)

    def advice(self) -> list[str]:
        return [softmax_advice(self.curve, *self.softmax)] if self.softmax else []

    def added_to(self, record: Record, price: Price | None) -> Record:
        added: dict[str, Any] = {}
        if self.softmax:
            added["softmax"] = self.softmax._asdict()
        if price and self.plan:
            cost = None if self.plan.more is None else price.amount * self.plan.more
            added["plan"] = record["plan"] | {"cost": cost}
        return record | added


def answer_record(answer: Answer) -> Record:
    return {"answer": {"state": answer.state, "sentences": answer.sentences()}}
