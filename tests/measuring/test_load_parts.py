import random

import numpy as np
import pytest

from hostplan.errors import HostplanError
from hostplan.measuring.generators.loop import ErrorReply
from hostplan.measuring.generators.messages import Slice, StepTally
from hostplan.measuring.generators.mysql_session import ReplyReader
from hostplan.tools.step import Histogram


@pytest.mark.parametrize("seed", range(5))
def test_merged_histograms_give_the_percentiles_of_all_requests(seed):
    generator = np.random.default_rng(seed)
    parts = [generator.lognormal(centre, 1, 700) for centre in (-9, -5, 0)]
    merged = Histogram()
    for part in parts:
        merged.merge(Histogram(part))
    milliseconds = 1000 * np.concatenate(parts)
    assert merged.average_ms() == pytest.approx(milliseconds.mean())
    for percent in (50, 95, 99):
        exact = np.percentile(milliseconds, percent, method="inverted_cdf")
        assert merged.percentile_ms(percent) == pytest.approx(exact, rel=0.006)


def test_no_requests_have_no_latency():
    assert (Histogram().average_ms(), Histogram().percentile_ms(95)) == (None, None)


@pytest.mark.parametrize(("cpu_s", "is_bound"), [(0.19, True), (0.1, False)])
def test_a_step_leaves_out_the_warm_up_and_judges_the_busiest_worker(cpu_s, is_bound):
    tally = StepTally("ab", warm_up=0.2, seconds=1.0)
    slow = Slice(Histogram([9.0]), errors=5, first_error="cold", cpu_s=0.2)
    for piece in [slow, *[Slice(Histogram([0.001] * 3), cpu_s=cpu_s)] * 5]:
        assert tally.add("a", piece) is None
    ticks = [tally.add("b", Slice(Histogram([0.001]), 1, "deadlock")) for _ in range(6)]
    assert [tick.is_warm_up for tick in ticks] == [True] + [False] * 5
    result = tally.result(2)
    assert (result.throughput, result.rates, result.error_share) == (20, (20,), 0.2)
    assert (result.first_error, result.is_client_bound) == ("deadlock", is_bound)
    assert result.p99_ms == pytest.approx(1, rel=0.01)


def packets(*payloads):
    return b"".join(len(each).to_bytes(3, "little") + b"\x01" + each for each in payloads)


EOF, EOF_THEN_MORE = b"\xfe\0\0\x02\0", b"\xfe\0\0\x0a\0"
OK, OK_THEN_MORE = b"\0\xfc\x08\x08\x08\x02\0\0\0", b"\0\xfd\x01\x01\x01\0\x0a\0\0\0"
COLUMNS = (b"\x01", b"\x03def", EOF)
ROWS = (b"\0", b"\xfb", b"\x03\xfe\xff\0", b"\xfc\x2c\x01" + b"\xff" * 300)
REPLIES = [
    packets(OK),
    packets(*COLUMNS, EOF),
    packets(*COLUMNS, *ROWS, EOF),
    packets(OK_THEN_MORE, *COLUMNS, *ROWS, EOF_THEN_MORE, *COLUMNS, EOF_THEN_MORE, OK),
]


@pytest.mark.parametrize("longest", [1, 7, 1000])
def test_a_reply_ends_at_its_last_byte_however_it_is_split(longest):
    reader, chance = ReplyReader(), random.Random(longest)
    for reply in REPLIES * 20:
        while reply:
            cut = chance.randint(1, longest)
            piece, reply = reply[:cut], reply[cut:]
            assert reader.feed(piece) == (not reply)


@pytest.mark.parametrize("rest", [b"", EOF, b"\xff"])
def test_the_rest_of_a_large_row_is_not_taken_for_an_ending(rest):
    reader = ReplyReader()
    assert not reader.feed(packets(*COLUMNS, b"\xfe" * 0xFFFFFF, rest))
    assert reader.feed(packets(EOF))


def test_an_error_among_rows_ends_the_reply():
    reader = ReplyReader()
    with pytest.raises(ErrorReply, match=r"^Deadlock \(error 1213\)"):
        reader.feed(packets(*COLUMNS, *ROWS, b"\xff\xbd\x04#40001Deadlock"))
    assert reader.feed(packets(OK))


def test_a_request_for_a_local_file_is_refused():
    with pytest.raises(HostplanError, match="local file"):
        ReplyReader().feed(packets(b"\xfbrows.txt"))
