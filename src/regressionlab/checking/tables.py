"""A pandas table that an answer returns, as plain data. Judging it needs no pandas."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Table:
    """A Series is one column, with no `names`. Rows have `labels` only if those are text."""

    names: list[str]
    columns: list[Any]  # arrays of floats, or of strings
    labels: list[str]

    def __getitem__(self, name: str) -> Any:
        return self.columns[self.names.index(name)]

    def as_array(self) -> Any:
        return np.transpose(self.columns) if self.names or not self.columns else self.columns[0]

    def __str__(self) -> str:
        import pandas

        columns = dict(zip(self.names or [""], self.columns, strict=False))
        return str(pandas.DataFrame(columns, self.labels or None).to_string(max_rows=12))


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def from_pandas(value: Any) -> Any:
    """A Series whose labels are not text is just an array."""
    is_numbered = value.index.dtype.kind in "iuf"
    labels = [] if is_numbered else [str(label) for label in value.index]
    if value.ndim == 1:
        return _column(value) if is_numbered else Table([], [_column(value)], labels)
    return Table(list(map(str, value.columns)), [_column(c) for _, c in value.items()], labels)


def _column(series: Any) -> Any:
    """A missing number is NaN, and missing text is empty."""
    if series.dtype.kind == "O":
        series = series.astype(object).infer_objects()
    if series.dtype.kind in "biuf":
        return series.to_numpy(float, na_value=np.nan)
    gaps = series.isna().tolist()
    return np.array(["" if gap else str(x) for x, gap in zip(series, gaps, strict=True)], dtype=str)
