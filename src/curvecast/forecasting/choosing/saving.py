"""What a plan's labels would come to if they were chosen from its pool."""

from dataclasses import replace

from curvecast.beyond.worth import worth_of
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.study import Study
from curvecast.records.plan import Saving
from curvecast.results.plan import Plan


def with_saving(study: Study, plan: Plan) -> Plan:
    if study.audit.rows.unlabelled is None or not (pool := len(Pool(study.audit))):
        return plan
    worth = worth_of(study.projection.heights)
    return replace(plan, saving=Saving(pool, worth.low, worth.high))
