"""The history files of one import, which are read once its databases are known."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from pathlib import PurePath

from hostplan.importing.load.files import read_series
from hostplan.importing.load.metrics import histories_of, owner_of
from hostplan.importing.load.series import Series
from hostplan.importing.soundness import printable
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Problem, Unreadable
from hostplan_models.records.databases import History
from hostplan_models.usage import merged

_LIMIT_BYTES = 500 * 2**20
_NO_DATABASES = (
    "This is a history of load, and the library has no databases for it. Import an inventory "
    "with it, or plan from it with: hostplan recommend --current-host HOST --load FILE"
)


def file_series(document: Document, options: ImportOptions) -> list[Series]:
    document.refuse_over(_LIMIT_BYTES, "load history")
    if not (found := read_series(document, _answer(options, "dates"))):
        raise Unreadable("It holds no values. Check the instance and dates, and export again.")
    return found


def is_inventory(document: Document) -> bool:
    from hostplan.importing.inventory import rds, sheet

    try:
        return rds.recognises(document) or sheet.recognises(document)
    except Unreadable:
        return False


def names_any(document: Document, names: Sequence[str]) -> bool:
    """Whether a history has a series of one of these databases."""
    known = {name.casefold(): name for name in names}
    try:
        # The order of a date's parts does not matter to the headings.
        found = file_series(document, ImportOptions(answers=(("dates", "day-first"),)))
    except Unreadable:
        return False
    return any(owner_of(series, known)[0] for series in found)


def matched_histories(
    files: Iterable[tuple[str, Sequence[Series]]],
    names: Sequence[str],
    options: ImportOptions,
    vcpus: Callable[[str], float | None],
) -> tuple[list[History], list[Problem]]:
    """One for each database, metric and statistic. Where files overlap, the later one counts."""
    problems: list[Problem] = []
    parts: dict[object, list[History]] = {}
    for file, series in files:
        if not names:
            problems.append(Problem(file, None, _NO_DATABASES))
            continue
        answer, said = _answer(options, "values"), list[Problem]()
        source = PurePath(file).name
        for one in histories_of(series, names, said, source, answer=answer, vcpus=vcpus):
            parts.setdefault((one.database, one.metric, one.is_maximum), []).append(one)
        problems += [printable(problem._replace(file=file)) for problem in said]
    return [reduce(merged, group) for group in parts.values()], problems


def _answer(options: ImportOptions, key: str) -> str:
    return {name.casefold(): choice.casefold() for name, choice in options.answers}.get(key, "")
