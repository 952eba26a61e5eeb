import pytest

from hostplan.errors import HostplanError
from hostplan.importing.points import read_points
from hostplan.reading.documents import Document
from hostplan_models.records import Setup


def test_points_keep_their_order_and_repeats() -> None:
    text = b"Host;Engine;Tuning;Threads\nb;Postgres;x=1;8\na;;;1\na;;;1\n"
    assert read_points(Document.from_bytes("points.csv", text)) == [
        (Setup("b", "postgresql", tuning=(("x", "1"),), unit=""), 8),
        (Setup("a", unit=""), 1),
        (Setup("a", unit=""), 1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"host,connections\na,1\nb,many\n", "points.csv:3: connections: “many” is not a number"),
        (b"host,connections\n,1\n", "points.csv:2: host is empty"),
        (b"host,engine\na,mysql\n", "points.csv:1: .* names host and connections"),
    ],
)
def test_a_bad_row_refuses_the_file(text: bytes, message: str) -> None:
    with pytest.raises(HostplanError, match=message):
        read_points(Document.from_bytes("points.csv", text))
