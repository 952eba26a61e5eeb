"""The `fit` and `predict` commands."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hostplan.cli.common import Call, command, table
from hostplan.errors import HostplanError
from hostplan.importing.points import read_points
from hostplan.operations.planning import choose_study
from hostplan.operations.predicting import Prediction, predict
from hostplan.phrases import number
from hostplan.reading.documents import Document, find_documents
from hostplan.wording.findings import finding_text
from hostplan.wording.record_sheets import curves_sheet, self_check
from hostplan.wording.records_json import Json, setup_document
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.curves.usl import fit_usl
from hostplan_models.forecast import CurveSummary, summarise
from hostplan_models.model import WorkloadModel


@command("fit")
@click.option("--workload", default="", help="Only this workload; any unambiguous start serves.")
def fit(call: Call, workload: str) -> None:
    """Show each setup's knee, peak and cross-validated error."""
    contents = call.workspace.contents()
    name = choose_study(contents, workload).workload
    models = [contents.model(s) for s in contents.studies if not workload or s.workload == name]

    def lines() -> Iterator[str]:
        for model in models:
            sheet = curves_sheet(summarise(model, model.setups), model.setups[0].unit)
            yield from (model.setups[0].workload, *table(sheet), self_check(model), "")

    call.answer(lambda: [_fit(m, s) for m in models for s in summarise(m, m.setups)], lines)


def _fit(model: WorkloadModel, summary: CurveSummary) -> Json:
    points, own = model.all_points, model.all_points.of(model.index[summary.setup])
    usl = fit_usl(points.connections[own], points.throughput[own])
    return {
        **setup_document(summary.setup),
        "model": "knee" if summary.parameters else "measured points",
        "parameters": summary.parameters,
        "points": summary.points,
        "runs": summary.runs,
        "knee": summary.knee_connections,
        "peak": {
            "throughput": summary.peak,
            "connections": summary.peak_connections,
            "low": summary.low,
            "high": summary.high,
            "at_least": summary.at_least,
        },
        "cross_validated_error": summary.error,
        "workload_errors": {
            kind: {"error": c.error, "points": int(c.points)} if c.points else None
            for kind, c in model.checks.items()
        },
        "usl": usl
        and {
            "sigma": usl.sigma,
            "kappa": usl.kappa,
            "lambda": usl.lambda_,
            "peak_connections": usl.peak_connections,
            "peak_throughput": usl.peak_throughput,
        },
        "notes": list(map(finding_text, summary.notes)),
    }


@command("predict")
@click.option("--points", required=True, metavar="FILE", help="A table of hosts and connections.")
def predict_points(call: Call, points: str) -> None:
    """Predict throughput and latency for each row of a table.

    The table has the columns host and connections, and optionally engine, engine_version, workload
    and tuning. What a row leaves out is taken from the commonest setup.
    """
    if points == "-":
        document = Document.from_stream("standard input", sys.stdin.buffer)
    else:
        documents, problems = find_documents([Path(points)])
        if len(documents) != 1:
            raise HostplanError(str(problems[0]) if problems else f"{points} is not one file.")
        document = documents[0]
    predictions = predict(call.workspace.contents(), read_points(document))
    columns: list[Column[Prediction]] = [
        Column("Host", lambda p: p.setup.host),
        Column("Engine and tuning", lambda p: p.setup.software_text),
        Column("Connections", lambda p: p.connections, "{:,}".format),
        Column("Throughput", lambda p: p.throughput, number),
        Column("Low", lambda p: p.low, number),
        Column("High", lambda p: p.high, number),
        Column("p95 ms", lambda p: p.p95_ms, number),
        Column("Basis", lambda p: p.basis),
        Column("Notes", lambda p: p.reason or " ".join(p.notes)),
    ]
    call.answer(
        lambda: [
            setup_document(p.setup) | {k: v for k, v in p._asdict().items() if k != "setup"}
            for p in predictions
        ],
        lambda: table(Sheet("Predictions", columns, predictions)),
    )
