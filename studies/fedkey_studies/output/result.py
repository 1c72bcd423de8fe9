"""What a study finds: tables, plots, and what a reader must know beside them."""

from collections.abc import Iterable, Mapping
from typing import Self

from pydantic import BaseModel

Cell = str | int | float | None


class Table(BaseModel):
    """A table of figures. Accuracies are in percent, and None is an empty cell."""

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    decimals: int = 1

    def cell(self, row: str, column: str) -> Cell:
        """Return the cell in the named column, of the first row whose first cell is `row`."""
        return next(cells for cells in self.rows if cells[0] == row)[self.columns.index(column)]

    def spelt(self) -> list[list[str]]:
        """Return the rows with each cell formatted as text."""

        def spell(cell: Cell) -> str:
            if isinstance(cell, float):
                return f"{cell:,.{self.decimals}f}"
            return "" if cell is None else cell if isinstance(cell, str) else f"{cell:,}"

        return [[spell(cell) for cell in row] for row in self.rows]


class Line(BaseModel):
    label: str
    x: list[float]
    y: list[float]
    dashed: bool = False  # for a reference, such as chance, the base model or a published figure

    @classmethod
    def level(cls, label: str, y: float, across: Iterable[float]) -> Self:
        """Return a dashed horizontal line from the least to the greatest x in `across`."""
        xs = sorted(across)
        return cls(label=label, x=[xs[0], xs[-1]], y=[y, y], dashed=True)


class Curves(BaseModel):
    """A line chart."""

    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    log_x: bool = False


class Bars(BaseModel):
    """A horizontal bar chart."""

    title: str
    unit: str
    labels: list[str]
    series: dict[str, list[float | None]]  # each series has a value, or None, for each label

    @classmethod
    def beside_published(
        cls, title: str, unit: str, ours: Mapping[str, float], published: Mapping[str, float]
    ) -> Self:
        """Return bars for our figures and the published ones. Both are keyed by label."""
        labels = list({**ours, **published})
        series = {"Ours": [*map(ours.get, labels)], "Published": [*map(published.get, labels)]}
        return cls(title=title, unit=unit, labels=labels, series=series)


class Result(BaseModel):
    """Everything that a study reports. It is saved as result.json."""

    title: str
    tables: list[Table]
    plots: list[Curves | Bars]
    notes: list[str] = []

    def markdown(self) -> str:
        parts = [f"# {self.title}"]
        for table in self.tables:
            rows = [table.columns, ["---"] * len(table.columns), *table.spelt()]
            parts += [f"## {table.title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
        return "\n\n".join([*parts, *self.notes]) + "\n"
