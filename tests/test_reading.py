"""Files as people save them give the clean file's table, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import plain
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import andrey
from andrey import InputError
from andrey.advice import for_command
from andrey.data import as_table, read_table, select

FRAME = plain.farm(60).round(6).assign(zone=["east", "far west", "nörth"] * 20)
FRAME = FRAME.rename(columns={"rain": "pluie tombée", "soil": 'soil "pH", top'})
CLEAN = FRAME.to_csv(index=False)
LINES = CLEAN.splitlines()


def csv(**options):
    return FRAME.to_csv(**{"index": False, **options})


def lines(*parts):
    return "\n".join(parts) + "\n"


def read(tmp_path, content, name="a.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **options)


def assert_same(table, frame=FRAME):
    found = table.to_frame()
    assert list(found) == list(frame)
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            assert np.allclose(found[name], column, rtol=1e-12, atol=0, equal_nan=True), name
        else:
            assert found[name].tolist() == column.tolist()


TEXTS = {
    "clean": CLEAN,
    "tabs": csv(sep="\t"),
    "pipes": csv(sep="|"),
    "semicolons": csv(sep=";"),
    "decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "spaces": csv(sep=" "),
    "runs of blanks": "  " + csv(sep="~", quoting=2).replace("~", " \t  "),
    "all quoted": csv(quoting=1),
    "blank before quotes": csv(sep="~", quoting=1).replace("~", ", "),
    "padded": lines(LINES[0], *(line.replace(",", " ,  ") + " " for line in LINES[1:])),
    "windows": csv(lineterminator="\r\n").encode("cp1252"),
    "old mac": csv(lineterminator="\r"),
    "mixed line ends": "\r\n".join(LINES[:9]) + "\n" + lines(*LINES[9:]),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "decomposed accents": CLEAN.replace("é", "e\u0301").replace("ö", "o\u0308", 3),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "title": lines("Farm survey, 2024", "", *LINES),
    "padded title": lines("Farm survey,,,,,", ",,,,,", *LINES),
    "details": lines("Exported,2024-03-01", "Rows,60", *LINES),
    "comments": lines("# made by hand", "# in spring", *LINES),
    "separator line": "sep=;\n" + csv(sep=";"),
    "blank rows": lines("", *LINES[:5], "", "   ", ",,,,,", *LINES[5:], ",,,,,", ""),
    "index": csv(index=True),
    "index saved twice": pd.read_csv(io.StringIO(csv(index=True))).to_csv(),
    "row names of R": csv(index=True, index_label=False),
    "trailing delimiter": lines(*(line + "," for line in LINES)),
    "trailing delimiter in rows": lines(LINES[0], *(line + "," for line in LINES[1:])),
    "trailing delimiter in names": lines(LINES[0] + ",", *LINES[1:]),
    "leading empty column": lines(*("," + line for line in LINES)),
}


@pytest.mark.parametrize("content", TEXTS.values(), ids=TEXTS)
def test_text_as_it_was_saved(tmp_path, content):
    assert_same(read(tmp_path, content))


def test_other_formats_and_compression(tmp_path):
    for suffix, pack in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        assert_same(read(tmp_path, pack.compress(CLEAN.encode()), f"a.CSV.{suffix}"))
    assert_same(read(tmp_path, pa.compress(CLEAN.encode(), "zstd").to_pybytes(), "a.tsv.zst"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../export.csv", CLEAN)
    FRAME.set_axis(range(900, 780, -2)).to_parquet(tmp_path / "a.parquet", index=True)
    FRAME.to_feather(tmp_path / "a.feather")
    FRAME.to_excel(tmp_path / "a.xlsx", startrow=3, startcol=2)
    for name in ("a.zip", "a.parquet", "a.feather", "a.xlsx"):
        assert_same(read_table(tmp_path / name))
    np.save(tmp_path / "a.npy", FRAME.iloc[:, :5].to_numpy())
    assert np.array_equal(read_table(tmp_path / "a.npy").values, FRAME.iloc[:, :5])


def test_a_name_that_looks_like_a_pattern_is_only_a_name(tmp_path):
    (tmp_path / "a1.csv").write_text("x,y\n1,2\n")
    assert_same(read(tmp_path, CLEAN, "a[1]*.csv"))


def test_sheets(tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["a survey"]}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="Data", index=False)
    assert_same(read_table(path))
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME[::2].to_excel(book, sheet_name="Half", index=False)
    with pytest.raises(InputError, match=r"'Data' and 'Half'.*sheet="):
        read_table(path)
    assert read_table(path, sheet="Half").rows == read_table(path, sheet="3").rows == 30
    with pytest.raises(InputError, match="did you mean 'Half'"):
        read_table(path, sheet="half")


def test_standard_input_gives_the_graph():
    text = plain.farm().to_csv(sep=";", decimal=",").encode("utf-16")
    command = [sys.executable, "-m", "andrey", "fit", "-", "--method", "pc"]
    done = subprocess.run(command, input=text, capture_output=True, check=True)
    with for_command({"bootstrap"}):
        assert done.stdout.decode().strip() == andrey.pc(plain.farm()).describe()


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_without_a_header_no_row_is_lost(tmp_path, options):
    frame = FRAME.copy()
    frame.iloc[0, 1:3] = np.nan
    table = read(tmp_path, frame.to_csv(index=False, header=False, na_rep="NA", **options))
    assert_same(table, frame.set_axis([f"x{j}" for j in range(6)], axis=1))
    assert "header=True" in str(table.notes[0])


def test_names_that_are_numbers_and_rows_that_are_words(tmp_path):
    numbers = FRAME.iloc[:, :5]
    for names in (range(5), range(2019, 2024)):
        named = numbers.set_axis(map(str, names), axis=1)
        assert_same(read(tmp_path, named.to_csv(index=False)), named)
        assert_same(read(tmp_path, named.to_csv()), named)
    words = pd.DataFrame({"x0": ["no", "yes"] * 20, "x1": ["a", "a", "b", "c"] * 10})
    assert_same(read(tmp_path, words.to_csv(index=False)), words)
    assert_same(read(tmp_path, words.to_csv(index=False, header=False)), words)
    assert read(tmp_path, words.to_csv(index=False), header=False).rows == 41


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12", "-7,000"], [1234.5, 12, -7000]),
        (["1.234,5", "0,25", "7.000"], [1234.5, 0.25, 7000]),
        (["1\u202f234,5", "3", "1,5"], [1234.5, 3, 1.5]),
        (["$1,200", "-$3.50", "0"], [1200, -3.5, 0]),
        (["1.5", "(2.34)", "( 7 )", "(1,200.50)"], [1.5, -2.34, -7, -1200.5]),
        (["$3.50", "($1,200.00)", "$(4.25)", "$ (8.00)"], [3.5, -1200, -4.25, -8]),
        (["1,5 €", "(2,34 €)", "(1.200,5) €"], [1.5, -2.34, -1200.5]),
        (["(12.5%)", "(3)%", "4%"], [-12.5, -3, 4]),
        (["12.5-", "3", "1,200.00-"], [-12.5, 3, -1200]),
        (["(0.25)", "(310)", "(1.5e3)"], [-0.25, -310, -1500]),
        (["12.5 %", "3%", "100%"], [12.5, 3, 100]),
        (["1", " NA ", "?", "*", "null", "", "NaN", "#N/A"], [1] + [np.nan] * 7),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, numbers):
    table = read(tmp_path, lines("a\tb", *(f"{cell}\t{k}" for k, cell in enumerate(cells))))
    assert np.array_equal(table.values[:, 0], numbers, equal_nan=True)


def test_brackets_that_are_no_minus_sign(tmp_path):
    text = lines("answer\tages\todd", "(1)\t(18,25)\t(-2)", "(2)\t(25,40)\t3")
    assert read(tmp_path, text).levels == (("(1)", "(2)"), ("(18,25)", "(25,40)"), ("(-2)", "3"))
    text = lines("grade\tnote", "2-\t(7)", "2\tnone given", "1\tother")
    assert read(tmp_path, text).levels == (("1", "2", "2-"), ("(7)", "none given", "other"))


def test_only_text_beyond_ascii_gets_a_note_on_its_encoding(tmp_path):
    words = lines("pain,pill", *["Mild,yes", "Severe,no"] * 20)
    assert read(tmp_path, words).notes == ()
    assert "Windows-1252" in str(read(tmp_path, TEXTS["windows"]).notes[0])
    late = read(tmp_path, words + "Mild,no\n" * 2**19 + "Sévère,no\n")
    assert late.levels[0] == ("Mild", "Severe", "Sévère")


@pytest.mark.parametrize("name", ["a.arrow", "a.arrows", "a.ipc", "piped"])
@pytest.mark.parametrize("writer", [pa.ipc.new_stream, pa.ipc.new_file, pq.ParquetWriter])
def test_arrow_is_told_by_its_content(tmp_path, name, writer):
    arrow = pa.table(FRAME.set_axis(np.arange(60) ** 2))
    with writer(str(tmp_path / name), arrow.schema) as stream:
        stream.write_table(arrow[:25])
        stream.write_table(arrow[25:])
    assert_same(read_table(tmp_path / name))


def test_arrow_streams_in_memory():
    class OnlyAStream:
        __arrow_c_stream__ = pa.table(FRAME).__arrow_c_stream__

    assert_same(as_table(OnlyAStream()))
    assert_same(as_table(pa.table(FRAME).to_reader(max_chunksize=7)))
    with pytest.raises(InputError, match="rows and columns"):
        as_table(pa.chunked_array([[1, 2, 3]]))


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(FRAME.zone[:3].tolist())])
def test_the_text_columns_of_polars(tmp_path, kind):
    frame = pl.from_pandas(FRAME).with_columns(pl.col("zone").cast(kind))
    assert_same(as_table(pl.concat([frame[:1], frame[1:]], rechunk=False)))
    for write in (frame.write_ipc, frame.write_ipc_stream, frame.write_parquet):
        write(tmp_path / "a.arrow")
        assert_same(read_table(tmp_path / "a.arrow"))
    frame[1, "zone"] = None
    table = as_table(frame[:3])
    assert (table.levels[5], np.isnan(table.values[1, 5])) == (("east", "nörth"), True)


def test_answers_that_look_like_gaps_stay(tmp_path):
    text = lines("region,stars,pain,zip", "NA,*,None,01234", "EU,**,Mild,?", "AS,NA,NA,90210")
    assert read(tmp_path, text).levels == (
        ("AS", "EU", "NA"),
        ("*", "**"),
        ("Mild", "None"),
        ("01234", "90210"),
    )


@pytest.mark.parametrize("row", [1, 2, 40, 4000])
@pytest.mark.parametrize("word", ["n.d.", "#DIV/0!", "about 3", "<0.1", "1.2.3", "3 kg"])
def test_a_stray_word_is_an_error_with_its_row(tmp_path, row, word):
    frame = plain.farm(4000).astype(object)
    frame.iloc[row - 1, 1] = word
    table = read(tmp_path, frame.to_csv(index=False))
    for data in (table, frame):
        with pytest.raises(InputError, match=f"data row {row} of 'rain' holds '{word}'"):
            andrey.pc(data)
    assert np.isnan(select(table, missing=[word]).values).sum() == 1
    assert select(table, drop_rows=[row]).levels == (None,) * 5


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (lines(LINES[0]), "no rows"),
        (csv(sep=":").replace(",", "").replace(" ", ""), "delimiter="),
        (lines(*LINES[:7], "1,2", *LINES[7:]), "Line 8 .* 2 cells where the others have 6"),
        (lines(*LINES[:7], LINES[7] + ",9", *LINES[8:]), "Line 8 .* 7 cells"),
        (lines(LINES[0], "1,2", *LINES[1:]), "Line 2 .* 2 cells"),
        (lines(*LINES, "Source: a survey"), "Line 62 .*Source"),
        (CLEAN.replace("price", "sales"), "repeated: 'sales'"),
        (CLEAN.replace("sales", ""), "Column 3 .* no name"),
        (lines("a;b", *["1.200;3", "870;4"] * 9), "decimal=','"),
        (b"a,b\n" + b"1,x\n" * 2**20 + b"1,\xe9\n", "encoding="),
        (bytes(range(256)) * 9, "not text"),
    ],
    ids=lambda value: value if len(value) < 60 and isinstance(value, str) else "",
)
def test_an_ambiguous_file_names_the_cause(tmp_path, content, reason):
    with pytest.raises(InputError, match=reason):
        read(tmp_path, content)


def test_the_options_settle_it(tmp_path):
    assert_same(read(tmp_path, csv(sep=":"), delimiter=":"))
    assert_same(read(tmp_path, lines("a,b,c,d,e,f", *LINES), skip_rows=1))
    assert read(tmp_path, "дождь,b\n1,2\n".encode("cp1251"), encoding="cp1251").names[0] == "дождь"
    grouped = lines("a\tb", *(f"{k},200\t{k}" for k in range(1, 40)))
    with pytest.raises(InputError, match="decimal="):
        andrey.pc(read(tmp_path, grouped))
    assert read(tmp_path, grouped, decimal=",").values[0, 0] == 1.2
    assert read(tmp_path, grouped, decimal=".").values[0, 0] == 1200
    with pytest.raises(InputError, match=r"data row 1 .*drop_rows=.1"):
        andrey.pc(read(tmp_path, lines(LINES[0], "EUR,mm,t,t,pH,-", *LINES[1:])))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.write(b"a,b,c\n" + b"1,2,3\n" * 2**20)
        stream.truncate(10**10)  # sparse, so it takes no room
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "a.csv")
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.int8, (10**8, 30))
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.feather", "a.npy", "a.csv.gz", "a.zip"])
def test_a_damaged_file_is_a_clear_error(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path, CLEAN, name)


@given(st.lists(st.sampled_from([*',;\t \n\n"a1', "2.5", "NA", "é", "#", "\r"]), max_size=60))
def test_any_text_gives_a_table_or_a_reason(tmp_path_factory, parts):
    try:
        table = read(tmp_path_factory.getbasetemp(), "".join(parts))
    except InputError as error:
        # An error of our own making would have been wrapped in the message for a damaged file.
        cause = error.__cause__
        assert cause is None or isinstance(cause, pa.ArrowInvalid), repr(cause)
    else:
        assert table.values.shape[1] == len(table.names)
