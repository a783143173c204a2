import json

import pytest
import xarray as xr
from distributed import Client, LocalCluster, get_task_stream

import pdeid
from pdeid.cli import main
from pdeid.features import FAMILIES

STUDY = pdeid.Study(samples=4, noise=0.05)


def test_a_cluster_gives_the_same_numbers(capsys):
    alone = pdeid.extract_features(pdeid.make_dataset(STUDY), FAMILIES)
    command = ["reproduce", "--samples", "4", "--json"]
    assert main(command) == 0
    printed = json.loads(capsys.readouterr().out)

    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster):
            xr.testing.assert_identical(pdeid.extract_features(pdeid.make_dataset(STUDY), FAMILIES), alone)
        tasks = cluster.scheduler.n_tasks
        assert main([*command, "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks > tasks > 0
    assert json.loads(capsys.readouterr().out) == printed


def test_verdicts_and_pooled_repeats_are_the_same_on_a_cluster():
    movies = pdeid.make_dataset(pdeid.Study(samples=1, noise=0.05)).isel(sample=[0, 4])
    repeats = [movies.u[0, :250], movies.u[0, 250:]]
    alone, pooled = pdeid.identify_each(movies), pdeid.fit(repeats, 1).parameters
    assert alone.equation.values.tolist() == [1, 5]

    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster):
        with get_task_stream() as stream:
            xr.testing.assert_allclose(pdeid.identify_each(movies).c, alone.c)
        assert any("verdicts" in str(task["key"]) for task in stream.data)
        assert pdeid.fit(repeats, 1).parameters == pytest.approx(pooled)


@pytest.mark.parametrize(("write", "engine"), [("to_zarr", "zarr"), ("to_netcdf", "netcdf4")])
def test_movies_and_features_round_trip_through_xarray(tmp_path, write, engine):
    dataset = pdeid.make_dataset(STUDY)
    features = pdeid.extract_features(dataset, FAMILIES)
    getattr(dataset, write)(tmp_path / "movies")
    getattr(features, write)(tmp_path / "features")
    with (
        xr.open_dataset(tmp_path / "movies", engine=engine, chunks={}) as movies,
        xr.open_dataarray(tmp_path / "features", engine=engine) as stored,
    ):
        xr.testing.assert_identical(movies, dataset)
        xr.testing.assert_identical(stored, features)
        xr.testing.assert_identical(pdeid.extract_features(movies, FAMILIES), features)
        assert pdeid.Study(**json.loads(stored.study)) == STUDY
        xr.testing.assert_identical(
            pdeid.leave_one_out(stored).predictions, pdeid.leave_one_out(features).predictions
        )
