"""The models that name an equation: the XGBoost term pipeline, and the 3D CNN."""

from pdeid.models.pipeline import Pipeline, load_pipeline, train

__all__ = ["Pipeline", "load_pipeline", "train"]
