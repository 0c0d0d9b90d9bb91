"""Where the classes lived when release e2da0a9 pickled them. Nothing else imports this."""

import sys
from importlib import import_module

_HOMES = {
    "coordinates": "gaussian",
    "custom_loss": "learner",
    "custom_teacher": "gaussian",
    "layers": "gaussian",
    "losses": "learner",
    "penalties": "learner",
    "random_features": "gaussian",
    "spectrum": "gaussian",
}

for _name, _package in _HOMES.items():
    sys.modules[f"{__name__}.{_name}"] = import_module(f"curvecast.{_package}.{_name}")
