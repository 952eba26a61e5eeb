"""Builds the example library from the tables in `studies/` and an invented fleet, and fits it."""

import runpy
import sys
import tomllib
from pathlib import Path

from hostplan.importing.batch import read_batch
from hostplan.library.databases import put_databases, put_histories
from hostplan.library.imports import Import
from hostplan.operations.importing import store_batch
from hostplan.operations.scenarios import EXAMPLE_OPENING, save_scenario
from hostplan.operations.workspace import EXAMPLE, Workspace
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from hostplan_models.records import Demand

STUDIES = Path(__file__).parent / "studies"


def build(path: Path) -> None:
    index = tomllib.loads((STUDIES / "studies.toml").read_text(encoding="utf-8"))
    path.unlink(missing_ok=True)
    workspace = Workspace(path)
    for study in index["study"]:
        tables = [Document.from_bytes(n, (STUDIES / n).read_bytes()) for n in study["files"]]
        batch = read_batch(tables, ImportOptions())
        if batch.problems:
            sys.exit("\n".join(map(str, batch.problems)))
        record = Import(study["name"], index["compiled_on"], study["credit"], study["limits"])
        store_batch(workspace, batch, record)
    fleet = runpy.run_path(str(STUDIES.with_name("example_fleet.py")))
    with workspace.change("Add an invented fleet") as change:
        put_databases(change, None, fleet["databases"]())
        put_histories(change, None, fleet["histories"](index["compiled_on"]))
    scenario = index["default_scenario"]
    save_scenario(workspace, scenario.pop("name"), Demand.of(**scenario), is_default=True)
    save_scenario(workspace, EXAMPLE_OPENING, Demand.of(**index["opening_scenario"]))
    contents = workspace.contents()
    for study in contents.studies:
        contents.model(study)


if __name__ == "__main__":
    build(EXAMPLE)
