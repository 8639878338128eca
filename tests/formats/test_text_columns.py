import csv
import io

import numpy as np
import pytest

from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text_columns import decimal_texts

RNG = np.random.default_rng(0)
VALUES = np.concatenate(
    [
        RNG.random(3000) * 10.0 ** RNG.integers(-10, 9, 3000),
        RNG.integers(0, 10**7, 3000) / 2000,
        (RNG.integers(0, 10**6, 1000) + 0.5) / 1e4,
        (RNG.integers(0, 10**12, 1000) + 0.5) / 1e9,
        [0, -0.0, 1, 10, 100, 0.99995, 999_999.9999999996, 1e6, 1e300, -3.25, np.inf, np.nan],
    ]
)


def test_a_column_of_times_reads_as_each_would_alone():
    expected = [number_text(None if np.isnan(value) else value) for value in VALUES.tolist()]
    assert decimal_texts(VALUES, 9, trimmed=True) == expected


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fixed_decimals_round_as_python_does(dtype):
    values = VALUES[VALUES < 1e30].astype(dtype)
    assert decimal_texts(values, 4) == [f"{value:.4f}" for value in values.tolist()]
    assert decimal_texts(values[:0], 4) == []


@pytest.mark.parametrize("odd", ["=1+1", "-x", "a,b", 'say "a"', "two\nlines", "-1.5", 3, ""])
@pytest.mark.parametrize("column", [0, 1])
def test_one_odd_cell_among_plain_rows_is_written_as_it_would_be_alone(odd, column):
    rows = [[f"file {number}", "1.0"] for number in range(5)]
    rows[2][column] = odd
    write_rows(together := io.StringIO(), rows)
    expected = [[f"'{c}" if c in ("=1+1", "-x") else str(c) for c in row] for row in rows]
    assert list(csv.reader(io.StringIO(together.getvalue()))) == expected
