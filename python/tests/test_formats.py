"""One table gives one result as CSV, xlsx, Parquet and each kind of DataFrame."""

import datetime
import warnings

import duckdb
import errsurf
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MISSING_CODE = -999
# A Parquet batch has 8,192 rows, an xlsx chunk has 65,536 cells, and a block of a DataFrame's text
# has 65,536 rows. The longer tables also span several CSV chunks.
ROW_COUNTS = [12, 119, 120, 8191, 8192, 8193, 11_000, 65_536, 100_001]
MAX_XLSX_ROW_COUNT = 11_000


def write_workbook(rows, path, merged_ranges=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in merged_ranges:
        workbook.active.merge_cells(cell_range)
    workbook.save(path)
    return path


def iter_sources(frame, rng):
    """Yields the name and the data of each form of `frame`."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    columns = table.to_pydict()
    frame.to_csv("table.csv", index=False)
    yield "CSV", "table.csv"
    if len(frame) <= MAX_XLSX_ROW_COUNT:
        yield "xlsx", write_workbook([list(columns), *zip(*columns.values())], "table.xlsx")
    pq.write_table(table, "table.parquet")
    yield "Parquet", "table.parquet"
    parquet_options = {
        "row_group_size": int(rng.integers(len(frame) // 8 + 1, len(frame))),
        "use_dictionary": False,
        "data_page_version": rng.choice(["1.0", "2.0"]),
    }
    pq.write_table(table, "table.parquet", **parquet_options)
    yield f"Parquet with {parquet_options}", "table.parquet"
    yield "pandas", frame
    yield "pandas objects", frame.astype(object)
    yield "polars", pl.from_arrow(table)
    yield "pyarrow", table
    yield "dict", columns


def append_summary_row(rows, label_column, label, statistic):
    return pd.concat(
        [rows, pd.DataFrame([{label_column: label, **rows[["y", "pred"]].agg(statistic).round(2)}])]
    )


def generate_case(rng, row_count):
    """Returns a table of `row_count` rows, the options to read it, and the rows to be scored."""
    layout = rng.choice(["long", "total", "mean", "subtotals"])
    summary_count = {"long": 0, "subtotals": 3}.get(layout, 1)
    size = row_count - summary_count
    actual = rng.uniform(10, 100, size).round(2)
    rows = pd.DataFrame(
        {
            "store": np.sort(rng.permutation(np.resize(["north", "south"], size))),
            # A label alone is data.
            "claim": np.where(np.arange(size) % 7 == 3, "Total", "Partial"),
            "fold": np.arange(size) % 3,
            "y": actual,
            "pred": (actual + rng.normal(0, 3, size)).round(2),
        }
    )
    rows.loc[size - 3 :, "claim"] = "Partial"
    rows.loc[rng.choice(size, size // 10, replace=False), "pred"] = np.nan
    options = {"by": "store"} if rng.random() < 0.5 else {}
    if layout == "long":
        rows["model"] = np.resize(["forest", "tree"], size)
        rows.loc[rng.integers(size), "y"] = MISSING_CODE
        options = {"na": MISSING_CODE}
        table = rows
    elif layout == "subtotals":
        groups = rows.groupby("store")
        parts = [append_summary_row(part, "store", f"{key} Total", "sum") for key, part in groups]
        grand_total = append_summary_row(rows, "store", "Grand Total", "sum").tail(1)
        table = pd.concat([*parts, grand_total])
    else:
        label, statistic = ("All", "sum") if layout == "total" else ("Average", "mean")
        table = append_summary_row(rows, "store", label, statistic)
    if rng.random() < 0.4:
        options["where"] = "fold>=1"
        rows = rows[rows.fold >= 1]
    return table.reset_index(drop=True), options, rows[rows.y != MISSING_CODE].dropna()


def compute_mae(rows, column):
    """Returns the MAE of each group of `column`."""
    return (rows.y - rows.pred).abs().groupby(rows[column]).mean().to_dict()


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("seed", range(3))
def test_random_table_gives_one_result_in_every_format(seed, row_count):
    rng = np.random.default_rng([seed, row_count])
    table, options, rows = generate_case(rng, row_count)
    all_messages = set()
    for name, source in iter_sources(table, rng):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            scores = errsurf.score(source, metrics="mae", **options)
        all_messages.add(tuple(str(item.message).split(": ", 1)[-1] for item in caught))
        if "model" in rows:
            maes = {model: model_scores["mae"] for model, model_scores in scores.items()}
            assert maes == pytest.approx(compute_mae(rows, "model")), name
        else:
            assert scores.rows == len(rows), name
            assert scores["mae"] == pytest.approx((rows.y - rows.pred).abs().mean()), name
        if "by" in options:
            maes = {group.key["store"]: group.models[0].scores.mae for group in scores.groups}
            assert maes == pytest.approx(compute_mae(rows, "store")), name
    assert len(all_messages) == 1


def get_group_labels(*data, by):
    return [label for group in errsurf.score(*data, by=by).groups for label in group.key.values()]


def get_time_labels(column):
    """Returns the group labels of `column` as Parquet, as pandas and as pyarrow."""
    frame = pd.DataFrame({"when": column, "y": 1.0, "pred": 2.0})
    frame.to_parquet("times.parquet")
    sources = ["times.parquet", frame, pa.Table.from_pandas(frame)]
    return [get_group_labels(source, by="when") for source in sources]


@pytest.mark.parametrize(
    "frequency", ["Y", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "15min", "s", "ms"]
)
def test_periods_are_shown_as_pandas_shows_them(frequency):
    starts = ["1969-12-20 07:00", "2024-02-29 23:45"]
    periods = pd.PeriodIndex([pd.Period(start, frequency) for start in starts])
    assert get_time_labels(periods) == [[str(period) for period in periods]] * 3


@pytest.mark.parametrize(
    ("convert", "labels"),
    [
        (pd.DatetimeIndex, ["2024-01-01", "2024-01-01 00:00:00.000000001", "2024-01-01 09:30:00"]),
        (pd.DatetimeIndex, ["1969-12-31 23:59:59.500", "2024-01-01 00:00:00.000100"]),
        (
            lambda labels: pd.to_datetime(labels, utc=True).tz_convert("America/New_York"),
            ["2024-01-01 00:00:00-05:00", "2024-07-01 00:00:00-04:00"],
        ),
        (pd.to_timedelta, ["-1 days +23:00:00", "0 days 01:30:00", "2 days"]),
        (lambda labels: list(map(datetime.date.fromisoformat, labels)), ["2024-01-31"]),
        (lambda labels: list(map(datetime.time.fromisoformat, labels)), ["00:00:00", "09:15:00"]),
    ],
)
def test_times_are_shown_as_they_were_written(convert, labels):
    assert get_time_labels(convert(labels)) == [labels] * 3
    assert get_group_labels(pl.read_parquet("times.parquet"), by="when") == labels


def test_fixed_utc_offset_is_kept():
    labels = ["2024-01-01 00:00:00+05:30", "2024-01-02 12:00:00+05:30"]
    assert get_time_labels(pd.DatetimeIndex(labels)) == [labels] * 3


@pytest.mark.parametrize(
    ("unit", "labels"),
    [
        ("ns", ["2024-01-01", "2024-01-01 09:30:00", None]),
        ("h", ["2024-01-01", "2024-01-01 09:00:00"]),
        ("M", ["2024-01", "2024-02"]),
    ],
)
def test_numpy_times_are_labels(unit, labels):
    times = np.array(labels, f"datetime64[{unit}]")
    assert get_group_labels([1] * len(labels), [2] * len(labels), by=times) == labels


def test_parquet_interval_is_a_label():
    intervals = "(INTERVAL 36 HOUR), (INTERVAL 3 MONTH)"
    duckdb.sql(f"COPY (SELECT *, 1 y, 2 pred FROM (VALUES {intervals}) t(lag)) TO 'f.parquet'")
    assert get_group_labels("f.parquet", by="lag") == ["1 days 12:00:00", "3 months"]


def test_xlsx_times_have_no_date():
    times = [datetime.time(9, 30), datetime.timedelta(hours=36)]
    path = write_workbook([["when", "y", "pred"], *([time, 1, 2] for time in times)], "f.xlsx")
    assert get_group_labels(path, by="when") == ["09:30:00", "36:00:00"]


def test_merged_cells_hold_their_value_and_a_merged_title_is_not_a_header():
    rows = [
        ["Actual and forecast sales"],
        ["region", "store", "sold", "estimate"],
        ["north", "a", 10, 11],
        [None, "b", None, 13],
        ["online", None, 20, 25],
    ]
    path = write_workbook(rows, "f.xlsx", ["A1:D1", "A3:A4", "C3:C4", "A5:B5"])
    scores = errsurf.score(
        path, metrics="mae", actual_col="sold", predicted_col="estimate", by=["region", "store"]
    )
    assert [(*group.key.values(), group.models[0].scores.mae) for group in scores.groups] == [
        ("north", "a", 1),
        ("north", "b", 3),
        ("online", "online", 5),
    ]


def test_first_column_names_the_rows_in_every_format():
    house_numbers = np.arange(501, 100_504)
    frame = pd.DataFrame({"House": house_numbers, "y": 1.0, "pred": 1.0 + (house_numbers == 777)})
    for name, source in iter_sources(frame, np.random.default_rng(0)):
        assert errsurf.diagnose(source, metric="mae").worst[0].id == "777", name


def test_two_level_columns_are_named_as_a_header_of_two_rows():
    columns = {("Actual", "sum"): [1, 2], ("Forecast", "a"): [2, 3], ("Forecast", "b"): [4, 5]}
    frame = pd.DataFrame(columns)
    frame.to_csv("f.csv", index=False)
    frame.to_excel("f.xlsx")
    frame.to_parquet("f.parquet")
    for source in [frame, "f.csv", "f.xlsx", "f.parquet"]:
        expected = {"Forecast a": {"mae": 1}, "Forecast b": {"mae": 3}}
        assert errsurf.score(source, metrics="mae") == expected


def test_no_break_space_in_a_label_is_a_space():
    stores = ["New York", "New\xa0York", "New York\xa0"]
    frame = pd.DataFrame({"store": stores, "y": 1.0, "pred": 2.0})
    for name, source in iter_sources(frame, np.random.default_rng(0)):
        assert get_group_labels(source, by="store") == ["New York"], name


@pytest.mark.parametrize("condition", ["level=0.1", f"run={2**60 + 1}", "holdout=True"])
def test_condition_matches_a_typed_value_as_it_was_written(condition):
    columns = {"run": [2**60 + 1, 2**60], "holdout": [True, False], "y": 1.0, "pred": [2.0, 9.0]}
    frame = pd.DataFrame(columns | {"level": np.float32([0.1, 0.9])})
    frame.to_parquet("f.parquet")
    for source in [frame, pl.from_pandas(frame), pa.table(frame), "f.parquet"]:
        with pytest.warns(UserWarning, match="filtered"):
            assert errsurf.score(source, metrics="mae", where=condition) == {"mae": 1}


def test_unnamed_index_labels_a_summary_row():
    frame = pd.DataFrame({"y": [10.0, 20.0, 40.0], "pred": [11.0, 22.0, 43.0]})
    frame.loc["Total"] = frame.sum()
    with pytest.warns(UserWarning, match="1 row skipped"):
        assert errsurf.score(frame, metrics="mae") == {"mae": 2}


def test_numbers_stored_as_text_are_parsed_as_in_a_file():
    columns = {"y": ["$1,200.50", "NA", "(3)"], "pred": [1200, 5, "-1.5"]}
    with pytest.warns(UserWarning, match="1 row skipped"):
        assert errsurf.score(columns, metrics="mae") == {"mae": 1}


def test_unused_columns_never_cause_an_error():
    columns = {"y": [1, 2], "pred": [2, 4]}
    unused = {"list": [[1], [2, 3]], "struct": [{"a": 1}, {"a": 2}], "bytes": [b"\xff", b""]}
    unused |= {"null": [None, None]}
    polars_frame = pl.DataFrame(columns | unused).with_columns(
        pl.Series("wide", [2**100, 1], pl.Int128), pl.Series("objects", [object(), 1], pl.Object)
    )
    polars_frame.drop("objects").write_parquet("f.parquet")
    for source in [
        polars_frame,
        "f.parquet",
        pd.DataFrame(columns | unused | {"complex": [1j, 2j]}),
        pa.table(columns | unused),
        columns | unused | {"seed": 7, "name": "run", "history": [0.5], "matrix": np.eye(2)},
    ]:
        assert errsurf.score(source, metrics="mae") == {"mae": 1.5}
    assert get_group_labels(polars_frame, by="wide") == ["1", str(2**100)]


@pytest.mark.parametrize(
    ("table", "message_pattern"),
    [
        ({"y": [1, 2], "id": [1, 2], "pred": [1]}, "`pred`: expected 2 values .* got 1"),
        (pl.DataFrame({"y": [1], "pred": [[1, 2]]}), "`pred`: expected numbers, .* got List"),
        (pd.DataFrame({"y": [1, 2], "pred": [1, np.inf]}, [7, 9]), "row 9, column `pred`: `inf`"),
    ],
)
def test_invalid_selected_column_is_named(table, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        errsurf.score(table)


@pytest.mark.parametrize("convert", [pl.LazyFrame, pa.table, dict])
def test_rewards_accepts_weights_with_any_table(convert):
    for columns in [{"sales": [1, 2, 9]}, {"y": [1, 2, 9], "pred": [0, 0, 0]}]:
        rewards = errsurf.rewards("mse", data=convert(columns), weights=[1, 1, 2])
        assert rewards.best[0].forecast == pytest.approx(21 / 4)
