"""What a plan's labels would come to if they were chosen from its pool."""

from dataclasses import replace

from curvecast.beyond.worth import worth_of
from curvecast.forecasting.study import Study
from curvecast.records.plan import Saving
from curvecast.results.plan import Plan


def with_saving(study: Study, plan: Plan) -> Plan:
    if not study.pool:
        return plan
    worth = worth_of(study.projection.heights)
    return replace(plan, saving=Saving(len(study.pool), worth.low, worth.high))
