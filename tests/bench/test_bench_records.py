import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from andrey import InputError
from andrey.bench.records import anonymous, read_records
from andrey.bench.running.journal import Shard, open_journal
from andrey.bench.summaries.summary import summarize


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data())
def test_a_file_cut_at_any_byte_keeps_exactly_its_whole_records(record, tmp_path_factory, data):
    records = [record(repeat=repeat, solution="naïve\u2028") for repeat in range(3)]
    content = b"".join(r.to_line() for r in records)
    line = len(content) // 3
    edges = st.sampled_from([0, 1, line - 2, line - 1, line, line + 1, len(content)])
    cut = data.draw(edges | st.integers(0, len(content)))
    folder = tmp_path_factory.mktemp("cut")
    (folder / "records.jsonl").write_bytes(content[:cut])

    with open_journal(folder, "c1", Shard()) as journal:
        assert journal.records == records[: (cut + 1) // line]
        journal.append(records[len(journal.records) :])

    assert (folder / "records.jsonl").read_bytes() == content


@pytest.mark.parametrize("content", [b"my notes", b'{"a": 1}\n', b"\xff\xfe\n", b"[]"])
def test_someone_else_s_file_is_left_alone(tmp_path, content):
    (tmp_path / "records.jsonl").write_bytes(content)
    with pytest.raises(InputError, match="line 1"), open_journal(tmp_path, "c1", Shard()):
        pass
    assert (tmp_path / "records.jsonl").read_bytes() == content


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer Andrey"),
        ({"seconds": "fast"}, "'seconds' cannot be"),
        ({"seconds": None}, "positive 'seconds'"),
        ({"metrics": {"shd": "few"}}, "'metrics' cannot be"),
        ({"status": "fine"}, "'status' cannot be"),
    ],
)
def test_a_damaged_record_is_named_by_its_line(record, tmp_path, change, message):
    damaged = json.dumps(json.loads(record().to_line()) | change).encode()
    (tmp_path / "records.jsonl").write_bytes(record().to_line() + damaged + b"\n")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_records([tmp_path])


def test_copies_count_once_and_an_empty_folder_is_an_error(record, tmp_path):
    with pytest.raises(InputError, match="holds no records"):
        read_records([tmp_path])
    (tmp_path / "records.jsonl").write_bytes(record().to_line() + record(repeat=1).to_line()[:50])
    assert read_records([tmp_path, tmp_path / "records.jsonl"]) == [record()]


def test_format_1_records_still_open():
    (summary,) = summarize(
        read_records([Path(__file__).parent / "fixtures/records-format-1.jsonl"])
    )
    assert [(c.other, c.ratio, c.failures) for c in summary.comparisons] == [
        ("peer", 8.0, ()),
        ("slow", None, ("slow: did not finish in 60 s",)),
    ]


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("No such file: '/home/some one/x.csv'", "No such file: <path>"),
        ("cannot import f (/opt/lib/f.py)\nagain", "cannot import f (<path>) again"),
        ("from https://example.org/simple failed", "from <address> failed"),
        ("Pool(host='example.org', port=443)", "Pool(host=<address>, port=443)"),
        ("a/b and 1 / 2", "a/b and 1 / 2"),
    ],
)
def test_reasons_lose_paths_and_addresses(reason, expected):
    assert anonymous(reason) == expected
