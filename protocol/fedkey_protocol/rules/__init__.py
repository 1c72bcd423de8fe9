"""The learning rules, by name."""

from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules.base import Rule
from fedkey_protocol.rules.clipped import Clipped
from fedkey_protocol.rules.fedmask import FedMask
from fedkey_protocol.rules.floats import FedAdam, FedAvg, FedProx
from fedkey_protocol.rules.signed import Signed

RULES: dict[RuleName, Rule] = {
    RuleName.SIGNED: Signed(),
    RuleName.FEDMASK: FedMask(),
    RuleName.FEDAVG: FedAvg(),
    RuleName.FEDPROX: FedProx(),
    RuleName.FEDADAM: FedAdam(),
    RuleName.CLIPPED: Clipped(),
}
