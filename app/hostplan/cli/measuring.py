"""The `observe` and `quicktest` commands."""

import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import click

from hostplan.cli.common import Call, command, confirm, table, warn
from hostplan.errors import Cancelled, HostplanError, Progress
from hostplan.importing.tuning import parse_tuning
from hostplan.measuring.remote.route import routed
from hostplan.measuring.remote.ssh import way_of
from hostplan.measuring.request import Generator, Request, Sample, SweepOutcome
from hostplan.measuring.servers import observing
from hostplan.measuring.servers.address import Address, TlsMode, parse_url
from hostplan.measuring.servers.connecting import connect
from hostplan.measuring.servers.failures import WrongPassword, place
from hostplan.measuring.servers.observing import Observation
from hostplan.operations import quicktesting
from hostplan.operations.servers import saved_servers, with_password
from hostplan.phrases import count, listing, number, rate
from hostplan.tools.transactions import ScriptName
from hostplan.wording.observation import observation_facts
from hostplan.wording.records_json import run_document
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.records import Run

_Function = Callable[..., int | None]


def _only_one(_context: click.Context, _parameter: click.Parameter, urls: tuple[str, ...]) -> str:
    """click's own message would repeat the extra arguments, and a password among them."""
    if len(urls) > 1:
        raise click.UsageError("Give one URL or name, in quotes if it has a space.")
    return urls[0]


def server_options(function: _Function) -> _Function:
    """Adds what `read_address` takes."""
    url = click.argument("url", nargs=-1, required=True, metavar="URL", callback=_only_one)
    tls = click.option(
        "--tls",
        type=click.Choice(get_args(TlsMode)),
        help="Overrides the URL's; prefer by default.",
    )
    ca_file = click.option("--ca-file", metavar="FILE", help="Who signed the server's certificate.")
    via = click.option(
        "--via",
        multiple=True,
        metavar="[USER@]MACHINE",
        help="Reach the server and send any load from there, through SSH. May be repeated.",
    )
    ssh_config = click.option(
        "--ssh-config", type=click.Path(dir_okay=False, exists=True), help="Passed to ssh -F."
    )
    return url(tls(ca_file(via(ssh_config(function)))))


def read_address(call: Call, options: dict[str, Any]) -> Address:
    """Removes its own from the options, but not SSH's. At a terminal, it asks for a password."""
    address = _named(call, options.pop("url"))
    given = {name: options.pop(name) for name in ("tls", "ca_file")}
    address = replace(address, **{name: value for name, value in given.items() if value})
    saved = way_of(address)
    options["via"] = options["via"] or saved.names
    options["ssh_config"] = options["ssh_config"] or saved.ssh_config
    address = routed(address, options["via"], options["ssh_config"])
    if not (sys.stdin and sys.stdin.isatty()):
        return address
    try:
        connect(address).close()
    except WrongPassword:
        prompt = f"Password for {place(address)}"
        return replace(address, password=click.prompt(prompt, hide_input=True, err=True))
    return address


@command("observe")
@server_options
@click.option(
    "--seconds", type=float, default=5.0, help="How long to watch; by default 5, at most 3,600."
)
def observe(call: Call, seconds: float, **options: Any) -> None:
    """Show a server's load, size and settings, changing nothing.

    URL is mysql://user@host:3306/database, postgresql://user@host:5432/database, or the name of
    a saved connection.

    Leave the password out of the URL, where other users of the computer can see it. It is also
    taken from the keyring, MySQL's option files, ~/.pgpass, MYSQL_PWD or PGPASSWORD, or asked for
    at a terminal. With --via, write the URL as that machine sees it.
    """
    seen = observing.observe(read_address(call, options), seconds)
    for note in seen.notes:
        warn(note)
    call.answer(lambda: asdict(seen) | _plain(seen), lambda: _lines(seen))


def _named(call: Call, text: str) -> Address:
    if "://" in text:
        return parse_url(text)
    saved = saved_servers(call.workspace)
    if text in saved:
        return with_password(text, saved[text])
    names = f", or one of the saved connections: {listing(list(saved))}" if saved else ""
    raise HostplanError(f"Give a URL such as mysql://user@host:3306/database{names}.")


def _plain(seen: Observation) -> dict[str, object]:
    return {
        "tuning": dict(seen.tuning),
        "notes": list(seen.notes),
        "is_encrypted": seen.is_encrypted,
    }


def _lines(seen: Observation) -> Iterator[str]:
    facts = [(label, value) for label, value, _tip in observation_facts(seen)]
    for rows, title in ((facts, f"Watched for {seen.seconds:.1f} s"), (seen.tuning, "\nTuning")):
        yield title
        width = max((len(label) for label, _ in rows), default=0)
        yield from (f"  {label:{width}}  {value}" for label, value in rows)


_USUAL = Request(host="")
_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_MOST_SQL_CHARACTERS = 2_000_000


def _counts(_context: click.Context, _parameter: click.Parameter, text: str) -> tuple[int, ...]:
    words = text.replace(",", " ").replace(";", " ").split()
    if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
        raise click.BadParameter("write whole numbers with commas between them, as in 1,4,16.")
    return tuple(map(int, words))


@command("quicktest")
@server_options
@click.option("--host", default="", metavar="NAME", help="The host that the runs are saved for.")
@click.option(
    "--workload",
    type=click.Choice(get_args(ScriptName), case_sensitive=False),
    help="By default point-select, or custom with --sql.",
)
@click.option(
    "--sql", type=click.Path(dir_okay=False, exists=True, path_type=Path), help="Your SQL."
)
@click.option("--allow-writes", is_flag=True, help="Let your SQL change data.")
@click.option(
    "--generator",
    type=click.Choice(get_args(Generator), case_sensitive=False),
    default=_USUAL.generator,
    help="What sends the load; built-in by default.",
)
@click.option(
    "--connections",
    default="",
    callback=_counts,
    metavar="N,N...",
    help="By default they double until throughput no longer grows.",
)
@click.option("--seconds", default=_USUAL.seconds, show_default=True, help="Measured at each step.")
@click.option("--warm-up", default=_USUAL.warm_up, show_default=True, help="Seconds before that.")
@click.option("--rows", default=_USUAL.rows, show_default=True, help="Of the scratch table.")
@click.option(
    "--latency-ceiling",
    "latency_ceiling_ms",
    default=_USUAL.latency_ceiling_ms,
    show_default=True,
    metavar="MS",
    help="Stop when p95 passes this.",
)
@click.option("--set", "tuning", multiple=True, metavar="KEY=VALUE", help="A further setting.")
@click.option("--remove-leftovers", is_flag=True, help="Only remove what crashed tests left.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def quicktest(call: Call, remove_leftovers: bool, yes: bool, **options: Any) -> int:
    """Load a server to its limit, and save what it sustains as runs.

    URL is as for observe. Says what it will create and run, and asks first.

    --host is required, and without a terminal so is --yes. Each step is saved as it finishes, and
    the test is one import. --connections takes up to 100 counts, of at most 4,096 for each machine,
    and runs them in rising order. --rows is from 100 to 100,000,000. Your SQL is in UTF-8. --set is
    for tuning that the server does not report, such as disk=gp3.
    """
    if remove_leftovers:
        _only_remove_leftovers(call, read_address(call, options), yes)
        return 0
    if not options["host"].strip():
        raise click.UsageError("Give --host NAME: the host that the server runs on.")
    quicktesting.refuse_example(call.workspace)
    address = read_address(call, options)
    briefing = quicktesting.brief(address, _request(options))
    for line in (*briefing.sentences, *_as_warnings(briefing.warnings)):
        warn(line)
    confirm("Start the test?", yes)
    warnings = _offer_removal(briefing.address, briefing.leftovers, yes)
    with signals_cancel() as progress:
        outcome = quicktesting.run_quicktest(call.workspace, briefing, _show_step, progress)
    return answer_sweep(call, outcome, briefing.warnings, warnings, _quicktest_lines)


def answer_sweep(
    call: Call,
    outcome: SweepOutcome,
    briefed: Iterable[str],
    further: Iterable[str],
    lines: Callable[[SweepOutcome], Iterable[str]],
) -> int:
    """Returns the exit status. The briefed warnings were shown already, and the further not."""
    warnings = list(further)
    warnings += ["The test was cancelled."] if outcome.ending == "cancelled" else []
    warnings += outcome.warnings
    for line in _as_warnings(warnings):
        warn(line)
    runs = [run_document(run) for run in outcome.runs]
    document = {"runs": runs, "warnings": [*briefed, *warnings], "ending": outcome.ending}
    failed = outcome.ending in ("cancelled", "lost") or not any(r.usable for r in outcome.runs)
    if failed:
        document["error"] = " ".join(warnings) or "No transaction finished. Use longer steps."
    call.answer(lambda: document, lambda: lines(outcome))
    return int(failed)


def _request(options: dict[str, Any]) -> Request:
    path = options.pop("sql")
    if options["workload"] == "custom" and not path:
        raise click.UsageError("The workload custom needs --sql FILE.")
    options["workload"] = options["workload"] or ("custom" if path else _USUAL.workload)
    options["tuning"] = parse_tuning(";".join(options["tuning"]))
    return Request(sql=_read_sql(path) if path else "", **options)


def _read_sql(path: Path) -> str:
    """Of a longer file, enough for the parser to refuse it."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(_MOST_SQL_CHARACTERS)
    except UnicodeError:
        raise HostplanError(f"{path} is not UTF-8 text. Save it as that.") from None


def _only_remove_leftovers(call: Call, address: Address, yes: bool) -> None:
    if names := quicktesting.find_leftovers(address):
        warn(_left(names))
        confirm("Remove?", yes)
        names = quicktesting.remove_leftovers(address, names)
    call.answer(
        lambda: {"removed": list(names)},
        lambda: [f"Removed {name}" for name in names] or ["No test has left a table."],
    )


def _offer_removal(address: Address, names: tuple[str, ...], yes: bool) -> list[str]:
    """A warning if they stay: --yes agrees to the test alone."""
    if not names:
        return []
    if not yes:
        warn(_left(names))
        if click.confirm("Remove?", err=True):
            quicktesting.remove_leftovers(address, names)
            return []
    return [f"{_left(names)} Run quicktest URL --remove-leftovers."]


def _left(names: tuple[str, ...]) -> str:
    return f"An interrupted test left {count(len(names), 'scratch table')}: {listing(names, 100)}."


@contextmanager
def signals_cancel() -> Iterator[Progress]:
    """A signal only asks to stop, so that a second one cannot cut the clean-up short."""
    received: list[int] = []

    def progress(_activity: str, _share: float | None) -> None:
        if received:
            raise Cancelled

    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for each in (getattr(signal, n) for n in _STOPPING_SIGNALS if hasattr(signal, n)):
                if signal.getsignal(each) != signal.SIG_IGN or each == signal.SIGINT:  # nohup
                    before = signal.signal(each, lambda which, _: received.append(which))
                    restore.callback(signal.signal, each, before)
        yield progress


def _as_warnings(warnings: Iterable[str]) -> list[str]:
    return [f"Warning: {warning}" for warning in warnings]


def _show_step(news: Sample | Run) -> None:
    if isinstance(news, Run):
        warn(f"{count(news.connections, 'connection')}: {rate(news.throughput or 0, 'tps')}")


def _quicktest_lines(outcome: SweepOutcome) -> list[str]:
    if not outcome.runs:
        return ["No step finished, so nothing was saved."]
    setup = outcome.runs[0].setup
    columns: list[Column[Run]] = [
        Column("Connections", lambda run: run.connections, "{:,}".format),
        Column("Transactions/s", lambda run: run.throughput, number),
        Column("Mean ms", lambda run: run.avg_ms, number),
        Column("p95 ms", lambda run: run.p95_ms, number),
        Column("p99 ms", lambda run: run.p99_ms, number),
        Column("Flags", lambda run: ", ".join(run.flags)),
    ]
    saved = f"Saved {count(len(outcome.runs), 'run')} of {setup.workload} on {setup.host}."
    return [*table(Sheet("Quick-test", columns, outcome.runs)), saved]
