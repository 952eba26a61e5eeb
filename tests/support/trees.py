"""Folders of results, made from a real sysbench log."""

from pathlib import Path

from hostplan.operations.importing import read_files
from hostplan.reading.results import ImportOptions

LOGS = Path(__file__).parents[1] / "importing" / "sysbench_logs"


def log(tps=775.68, threads=2):
    text = (LOGS / "intervals.log").read_text()
    return text.replace("775.68", f"{tps:.2f}").replace("threads: 2", f"threads: {threads}")


def write_tree(root, files):
    """`files` maps paths to their text, or lists paths that each get a different log."""
    if not isinstance(files, dict):
        files = {name: log(100 + number) for number, name in enumerate(files)}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def read_tree(root, files, **options):
    return read_files([write_tree(root, files)], ImportOptions(**options))


def setups(batch):
    return [run.setup for run in batch.runs.values()]


def messages(batch):
    return "\n".join(map(str, batch.problems))
