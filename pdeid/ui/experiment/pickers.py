"""Lists of a study's equations."""

from typing import Any

from pdeid.ui.experiment.state import PRESETS, ExperimentState
from pdeid.ui.inputs import control
from pdeid.ui.tab import follow


def equation_picker(state: ExperimentState, name: str, **options: Any) -> Any:
    """The setting takes any of the 32, since a link may name it before the study. This has the study's."""
    picker = control(state.param[name], **options)

    def narrow() -> None:
        listed, every = (
            (None, getattr(state, name), *PRESETS[state.setup].equations),
            state.param[name].get_range(),
        )
        options = {label: number for label, number in every.items() if number in listed}
        picker.param.update(options=options, value=getattr(state, name))

    follow(state, ["setup", name], narrow)
    return picker
