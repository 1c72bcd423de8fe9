"""`report.html`: one page, with no script and nothing loaded from elsewhere."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from fedkey_models.layout import Task
from fedkey_sim.metrics import Metrics
from fedkey_sim.report import charts, wording


def render_report(metrics: Metrics) -> str:
    environment = Environment(
        loader=PackageLoader("fedkey_sim", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": wording.percent,
        "points": wording.points,
        "megabytes": wording.megabytes,
    }
    template = environment.get_template("report.html.j2")
    return template.render(m=metrics, charts=charts, wording=wording, Task=Task)
