"""From a file with a year of one-minute points to its drawn chart."""

import json
import time

import numpy as np
from PySide6.QtWidgets import QApplication

from hostplan.gui.chart.view import ChartView
from hostplan.importing.load import is_history, read_history
from hostplan.reading.documents import Document
from hostplan.wording.history import history_section
from hostplan_models.history import summarise

MINUTES = 365 * 1440


def files():
    minutes = np.arange(MINUTES)
    noise = np.random.default_rng(0).normal(0, 2, MINUTES)
    loads = (30 + 15 * np.sin(2 * np.pi * minutes / 1440) + noise).round(3).tolist()
    seconds = 1_735_689_600 + 60 * minutes
    stamps = np.datetime_as_string(seconds.astype("datetime64[s]")).tolist()
    yield "CSV, dates", "Time,CPU\n" + "".join(map("{},{}%\n".format, stamps, loads))
    yield "CSV, epoch", "Time,CPU\n" + "".join(map("{}000,{}\n".format, seconds.tolist(), loads))
    result = [{"metric": {}, "values": list(zip(seconds.tolist(), map(str, loads), strict=True))}]
    yield "Prometheus", json.dumps({"data": {"resultType": "matrix", "result": result}})


def main():
    application = QApplication([])
    view = ChartView()
    view.resize(1200, 500)
    view.show()
    print(f"{MINUTES:,} points; the target is 3 s")
    for name, text in files():
        document = Document.from_bytes(name, text.encode())
        start, start_cpu = time.perf_counter(), time.process_time()
        assert is_history(document)
        history = read_history(document, {}, lambda: 16)
        loaded = time.perf_counter() - start
        view.show_chart(history_section(history, summarise(history)).chart)
        application.processEvents()
        view.grab()
        total, cpu = time.perf_counter() - start, time.process_time() - start_cpu
        assert history.times.size == MINUTES
        print(f"{name}: {total:.2f} s ({loaded:.2f} s to read; {cpu:.2f} s of CPU)")


if __name__ == "__main__":
    main()
