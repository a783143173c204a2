"""The paper's experiments, and ours."""

from pdeid.experiments.ablation import ablation
from pdeid.experiments.importance import importance
from pdeid.experiments.protocols import leave_one_out, split_test
from pdeid.experiments.result import Result
from pdeid.experiments.robustness import robustness
from pdeid.experiments.study_features import study_features
from pdeid.experiments.transfer import transfer

__all__ = [
    "Result",
    "ablation",
    "importance",
    "leave_one_out",
    "robustness",
    "split_test",
    "study_features",
    "transfer",
]
