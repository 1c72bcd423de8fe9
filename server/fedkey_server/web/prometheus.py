"""Prometheus metrics. No label holds a name, an address or anything else that a caller chose."""

import hmac
from collections.abc import Iterator
from functools import cache

import prometheus_client as prometheus
from fastapi import APIRouter, Request, Response
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from fedkey_protocol.messages import State
from fedkey_server.accounts.accounts import count_enrolled
from fedkey_server.accounts.credentials import hashed
from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import NotAuthenticated
from fedkey_server.privacy import ledger
from fedkey_server.storage.tables import Decision, Progress, RoundRecord
from fedkey_server.web.dependencies import Server

STAGES = "selected", "advertised", "shared", "submitted", "revealed"
router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def metrics(server: Server, request: Request) -> Response:
    service, token = server.storage.service(), request.headers.get("authorization", "")
    expected = service.metrics_token if service else None
    if not (expected and hmac.compare_digest(expected, hashed(token.partition(" ")[2]))):
        raise NotAuthenticated("needs the token of `fedkey admin metrics-token`")
    text = prometheus.generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)


class PrometheusMetrics(Collector):
    def __init__(self, aggregator: Aggregator) -> None:
        self._aggregator, self.registry = aggregator, prometheus.CollectorRegistry()
        self.registry.register(self)
        prometheus.ProcessCollector(registry=self.registry)
        requests = prometheus.Counter(
            "fedkey_requests", "Requests answered", ["route", "status"], registry=self.registry
        )
        self._requests = cache(requests.labels)
        self._seconds = prometheus.Histogram(
            "fedkey_request_seconds", "Time until an answer begins", registry=self.registry
        )

    def answered(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds.observe(seconds)

    def collect(self) -> Iterator[Metric]:
        yield from self._live()
        yield from self._committed()

    def _live(self) -> Iterator[Metric]:
        online = _gauge("devices_online", "Devices that checked in lately", "task")
        states = _gauge("task_state", "1 for the state that a task is in", "task", "state")
        for task, status in self._aggregator.status().tasks.items():
            online.add_metric([task], status.online)
            for state in State:
                states.add_metric([task, state.name.lower()], state is status.state)
        release = _gauge("release", "The number of the latest release")
        release.add_metric([], self._aggregator.latest.release.number)
        overview = self._aggregator.overview()
        unable = _gauge("devices_unable", "Devices of the last day that cannot train", "reason")
        unable.add_metric(["short_of_text"], overview.short_of_text)
        unable.add_metric(["outdated"], overview.outdated)
        unable.add_metric(["left_out"], len(overview.left_out))
        yield from (online, states, release, unable)

    def _committed(self) -> Iterator[Metric]:
        rounds = _counter("rounds", "Rounds, by outcome", "task", "outcome")
        devices = _counter(
            "round_devices", "Devices that reached a stage of a round", "task", "stage"
        )
        last = _gauge("last_sum_timestamp_seconds", "When the last round with a sum ended", "task")
        gate = _counter("gate_decisions", "Candidates judged, by outcome", "task", "outcome")
        sums = _counter("sums_unmasked", "Rounds that began to unmask", "task")
        accounts = _gauge("accounts", "Users with a device")
        epsilon = _gauge("epsilon_spent", "The largest epsilon that any account has spent")
        with self._aggregator.storage.read() as db:
            for task in self._aggregator.tasks:
                totals = (
                    func.coalesce(func.sum(getattr(RoundRecord, stage)), 0) for stage in STAGES
                )
                query = select(func.count(), func.count(RoundRecord.abandoned), *totals)
                count, abandoned, *reached = db.execute(query.where(RoundRecord.task == task)).one()
                rounds.add_metric([task, "summed"], count - abandoned)
                rounds.add_metric([task, "abandoned"], abandoned)
                for stage, total in zip(STAGES, reached, strict=True):
                    devices.add_metric([task, stage], total)
                summed = select(func.max(RoundRecord.time)).filter_by(task=task, abandoned=None)
                last.add_metric([task], db.scalar(summed) or 0)
                judged = select(func.count(), func.count(Decision.refused)).filter_by(task=task)
                count, refused = db.execute(judged).one()
                gate.add_metric([task, "released"], count - refused)
                gate.add_metric([task, "refused"], refused)
                sums.add_metric([task], db.get_one(Progress, task).sums)
            accounts.add_metric([], count_enrolled(db))
            if guarantee := ledger.guarantee(db, self._aggregator.settings.privacy):
                epsilon.add_metric([], guarantee.epsilon)
        yield from (rounds, devices, last, gate, sums, accounts, epsilon)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"fedkey_{name}", meaning, labels=labels)


def _counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"fedkey_{name}", meaning, labels=labels)
