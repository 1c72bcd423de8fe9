"""Reading the operator's settings.

An option overrides a FEDKEY_* variable, which overrides `settings.toml` in the data folder.
"""

import tomllib
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, IPvAnyNetwork, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from fedkey_common.errors import InputError, first_problem
from fedkey_models.format.layout import Task
from fedkey_protocol.enrolment import Origin
from fedkey_protocol.messages import Step
from fedkey_protocol.rule_name import RuleName, rule_for
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.vectors import COUNT_CAP
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.rounds.steps import DEADLINES
from fedkey_server.settings import DirectSettings, Seconds, Settings, TaskSettings, default_tasks

FILE = "settings.toml"
MAX_COHORT = 5000


class Configuration(BaseSettings, DirectSettings):
    """Everything that an operator can set, under the names that settings.toml uses."""

    model_config = SettingsConfigDict(env_prefix="FEDKEY_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    url: Origin | None = None
    tls: bool = False
    certificate: Path | None = None
    key: Path | None = None
    proxies: Annotated[list[IPvAnyNetwork], NoDecode] = []
    cohort: int | None = Field(None, ge=MIN_SURVIVORS, le=MAX_COHORT)
    # The tokens and the emoji that a device needs. If they are not set, they follow the fleet.
    min_words: int | None = Field(None, ge=0, le=COUNT_CAP)
    min_emoji: int | None = Field(None, ge=0, le=COUNT_CAP)
    rule: RuleName | None = None
    epsilon: float | None = Field(None, gt=0)
    delta: float = Privacy.delta
    turns: int = Privacy.turns
    # In percentage points, and for the next-word task only.
    guard_margin: float = Field(100 * TaskSettings.guard_margin, ge=0, le=100)
    advertise_seconds: Seconds = DEADLINES[Step.ADVERTISE]
    share_seconds: Seconds = DEADLINES[Step.SHARE]
    submit_seconds: Seconds = DEADLINES[Step.SUBMIT]
    unmask_seconds: Seconds = DEADLINES[Step.UNMASK]
    log: Literal["json", "text"] | None = None

    @field_validator("proxies", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if bool(self.certificate) != bool(self.key):
            raise ValueError("certificate and key go together")
        if self.proxies and not self.url:
            raise ValueError("behind proxies, url must say where devices connect")
        if not self.epsilon and self.model_fields_set & {"delta", "turns"}:
            raise ValueError("delta and turns need epsilon, without which there is no noise")
        rule_for(self.rule, bool(self.epsilon))
        return self

    @classmethod
    def load(cls, data: Path, **options: Any) -> Self:
        """Merge the three sources. An option that is None was not given."""
        given = {name: value for name, value in options.items() if value is not None}
        written = _read(data / FILE)
        if unknown := sorted(written.keys() - cls.model_fields.keys()):
            raise InputError(
                f"{data / FILE}: there is no setting {unknown[0]!r}. "
                f"The settings are {', '.join(cls.model_fields)}."
            )
        try:
            return cls(**written | EnvSettingsSource(cls)() | given)
        except ValidationError as error:
            problem = first_problem(error).replace("Value error, ", "")
            raise InputError(
                f"{problem}. Look in the options, the FEDKEY_ variables and {data / FILE}."
            ) from None

    def settings(self, data: Path) -> Settings:
        tasks = {
            task: replace(usual, cohort=self.cohort or usual.cohort)
            for task, usual in default_tasks().items()
        }
        tasks[Task.WORD] = replace(tasks[Task.WORD], guard_margin=self.guard_margin / 100)
        for task, least in (Task.WORD, self.min_words), (Task.EMOJI, self.min_emoji):
            if least is not None:
                tasks[task] = replace(tasks[task], min_lessons=least, follows_fleet=False)
        return Settings(
            data,
            rule_for(self.rule, bool(self.epsilon)),
            tasks,
            privacy=Privacy(self.epsilon, self.delta, self.turns) if self.epsilon else None,
            deadlines={step: getattr(self, f"{step}_seconds") for step in Step},
            **{field.name: getattr(self, field.name) for field in fields(DirectSettings)},
        )


def _read(path: Path) -> dict[str, Any]:
    """Return the settings in the file, if it exists. Its paths are relative to its folder."""
    try:
        found = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not TOML: {error}.") from None
    found = {name.lower().replace("-", "_"): value for name, value in found.items()}
    paths = (name for name in ("certificate", "key", "guard") if isinstance(found.get(name), str))
    return found | {name: path.parent / found[name] for name in paths}
