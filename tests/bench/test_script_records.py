"""A script's figures reach its page through the stored record."""

from andrey.bench.script_records import Time, show, with_current_records

PAGE = "Before\n<!-- record: trial -->\nstale\n<!-- end of record -->\nAfter\n"


def rows_of(folder):
    return [line for line in with_current_records(PAGE, folder).splitlines() if "|" in line][2:]


def test_nothing_is_stored_unless_asked(tmp_path, capsys):
    show("trial", [{"Work": "fit", "Time": Time(0.5)}], record=False, folder=tmp_path)
    assert capsys.readouterr().out == "| Work | Time |\n| --- | --- |\n| fit | 500 ms |\n"
    assert with_current_records(PAGE, tmp_path) == PAGE.replace("stale", "\nNot recorded.\n")


def test_a_page_shows_the_stored_figures_and_their_conditions(tmp_path):
    row = {"Work": "fit", "Time": Time(12.34), "Rows": 10_000, "Ratio": 2.0, "Peer": None}
    show("trial", [row], record=True, packages=["scipy"], threads=3, folder=tmp_path)
    page = with_current_records(PAGE, tmp_path)
    assert rows_of(tmp_path) == ["| fit | 12.3 s | 10,000 | 2.00 | - |"]
    assert "Threads: 3. Packages: andrey " in page
    assert ", scipy " in page
    assert with_current_records(page, tmp_path) == page


def test_a_part_can_be_recorded_again(tmp_path):
    def record(order, **figures):
        rows = [{"Work": work, "Figure": figure} for work, figure in figures.items()]
        show("trial", rows, record=True, order=order, folder=tmp_path)

    record(["a", "c", "retired"], a=1, c=3, retired=4)
    record(["a", "b", "c"], b=2, a=5)
    assert rows_of(tmp_path) == ["| a | 5 |", "| b | 2 |", "| c | 3 |"]
