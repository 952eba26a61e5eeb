"""Made-up benchmarks and prices whose answers can be worked out by hand."""

from hostplan.operations.importing import import_name, read_files, store_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions

CONNECTIONS = (1, 4, 8, 16, 32, 64, 128)
MARKUP = "big <i>&"
CURVES = {
    "tiny": (400, 1500, 1950, 2000, 2000, 1980, 1950),
    "mid": (400, 1590, 3100, 5400, 6000, 6000, 5900),
    MARKUP: (350, 1400, 2800, 5500, 10500, 15000, 15000),
    "priceless": (400, 1590, 3100, 5400, 6000, 6000, 5900),
}
RUNS = "host,engine,workload,connections,throughput,unit,p95_ms\n" + "".join(
    f"{host},mysql,shop,{n},{x},tps,{1400 * n / x:.2f}\n"
    for host, curve in CURVES.items()
    for n, x in zip(CONNECTIONS, curve, strict=True)
)
PRICES = f"""provider,host,memory_gib,price_per_hour,currency
acme,tiny,8,0.10,USD
acme,mid,32,0.40,USD
acme,{MARKUP},128,1.20,USD
"""


def import_text(workspace, *texts, name="pasted.csv", **options):
    documents = [Document.from_bytes(name, text.encode()) for text in texts]
    batch = read_files([], ImportOptions(**options), pasted=documents)
    return store_batch(workspace, batch, import_name([], documents))


def import_shop(workspace):
    return import_text(workspace, RUNS, PRICES)


def runs_table(curves, workload="shop", **columns):
    """A table of runs from {host: {connections: throughput}}."""
    header = ",".join(("host", "workload", "connections", "throughput", *columns))
    return f"{header}\n" + "".join(
        ",".join(map(str, (host, workload, n, x, *columns.values()))) + "\n"
        for host, curve in curves.items()
        for n, x in curve.items()
    )
