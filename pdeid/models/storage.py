"""A pipeline as one JSON file, around XGBoost's own format."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from pdeid.errors import InputError
from pdeid.models.familiarity import Ranges
from pdeid.models.term_models import TermModels
from pdeid.models.trees import Trees
from pdeid.outputs import PathLike, write_whole

FORMAT, VERSION = "pdeid pipeline", 1
MOST_BYTES = 2**26  # A pipeline takes well under a megabyte.


def write(path: PathLike, models: TermModels, features: dict[str, str], ranges: Ranges) -> None:
    content = {
        "features": list(features.items()),
        "ranges": {"low": ranges.low.tolist(), "high": ranges.high.tolist(), "reach": ranges.reach},
        "models": [
            {
                "name": name,
                "inputs": models.inputs[name],
                "order": trees.order.tolist(),
                "classes": trees.classes.tolist(),
                "xgboost": _as_json(trees.booster) if trees.booster else None,
            }
            for name, trees in models.trees.items()
        ],
    }
    header = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content)}
    write_whole(_checked(path), json.dumps(header | {"pipeline": content}) + "\n")


def read(path: PathLike) -> tuple[TermModels, dict[str, str], Ranges]:
    saved = _document(_checked(path))
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError(f"{path} is not a pipeline. Pass a file that pipeline.save wrote.")
    if isinstance(version := saved.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path} is from a newer pdeid: its format is version {version}, and this one reads {VERSION}. "
            "Upgrade pdeid."
        )
    try:
        # XGBoost trusts a model's indices, and a wrong one would crash the process.
        if version != VERSION or saved["sha256"] != _checksum(content := saved["pipeline"]):
            raise ValueError
        trees = {model["name"]: _trees_from(model) for model in content["models"]}
        inputs = {model["name"]: tuple(model["inputs"]) for model in content["models"]}
        low, high, reach = (content["ranges"][key] for key in ("low", "high", "reach"))
        return (
            TermModels(trees, inputs),
            dict(content["features"]),
            Ranges(np.array(low), np.array(high), reach),
        )
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is damaged or was edited. Use a copy, or train and save it again."
        ) from None


def _checked(path: PathLike) -> Path:
    try:
        return Path(path).expanduser()
    except TypeError:
        raise InputError(f'path must name a file, such as "pipeline.json", not {path!r:.80}.') from None


def _document(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        return json.loads(path.read_bytes()) if path.stat().st_size <= MOST_BYTES else None
    except OSError as error:
        raise InputError(f"{path} could not be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a pipeline: it is not valid JSON.") from None


def _checksum(content: Any) -> str:
    """Of the values, so that the file may be laid out anew."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _as_json(booster: xgboost.Booster) -> dict[str, Any]:
    model = json.loads(booster.save_raw("json"))
    # Since 3.1 XGBoost writes this number as a list, which earlier versions cannot read.
    settings = model["learner"]["learner_model_param"]
    settings["base_score"] = settings["base_score"].strip("[]")
    return model


def _trees_from(model: dict[str, Any]) -> Trees:
    booster = None
    if model["xgboost"]:
        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(model["xgboost"]).encode()))
    return Trees(np.array(model["classes"], bool), np.array(model["order"], int), booster)
