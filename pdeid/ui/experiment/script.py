"""The Experiment tab as lines of Python."""

from dataclasses import asdict

from pdeid.simulation import Study
from pdeid.ui.experiment.work import Trial


def script(trial: Trial, detail: str, cell: tuple[int, int], example: int) -> str:
    study = trial.study
    maker = "Study.wide" if study.further else "Study.varied" if study.setup == "varied" else "Study"
    preset = {"Study": Study(), "Study.varied": Study.varied(), "Study.wide": Study.wide()}[maker]
    chosen = {name: value for name, value in asdict(study).items() if value != getattr(preset, name)}

    def made(**changes: object) -> str:
        arguments = {"samples": study.samples, "seed": study.seed} | chosen | changes
        return f"pdeid.{maker}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"

    test = f"features, held_out={trial.held_out}, seed={study.seed}"
    ablation = [
        f"ablation = pdeid.ablation({test}, protocols=[{trial.protocol!r}])",
        "print(ablation.isel(protocol=0).to_pandas())",
    ]
    if trial.protocol == "split" and study.samples == 1:
        ablation = ["# One sample per equation cannot be split for an ablation."]
    details = {
        "families": [
            *ablation,
            "importance = pdeid.importance(features)",
            "print(importance.to_pandas())",
        ],
        "samples": [
            "predictions = result.predictions",
            f"cell = (predictions.equation == {cell[0]}) & (predictions.predicted == {cell[1]})",
            "in_cell = dataset.sel(sample=predictions.sample[cell].values)",
            "if cell.any():",
            f"    u = in_cell.u[{example - 1} % int(cell.sum())].compute()",
        ],
        "transfer": [
            f"transfer = pdeid.transfer(features, seed={study.seed})",
            "print(transfer.to_dataframe())",
        ],
        "robustness": [
            f"robustness = pdeid.robustness({made(samples=trial.first.samples)})",
            "print(robustness)",
        ],
    }
    lines = [
        "import pdeid",
        "",
        f"study = {made()}",
        "dataset = pdeid.make_dataset(study)",
        f"features = pdeid.extract_features(dataset, families={list(trial.families)})",
        f"result = pdeid.leave_one_out({test})",
        "print(result.accuracy)",
        "print(result.confusion.to_pandas())",
        *details[detail],
    ]
    return "\n".join(lines) + "\n"
