"""Two Ray nodes on loopback, to try `fedkey simulate --ray`. It prints the address, and ends with
its standard input.

`ray start` would also run the dashboard's process. Even with the dashboard and the usage
statistics off, that one asks three cloud metadata addresses where it is, and reports to Ray's
makers that the statistics are off.
"""

import os
import sys
from contextlib import suppress
from unittest.mock import patch

from fedkey_sim.cluster import QUIET


def main() -> None:
    os.environ.update(QUIET)  # before the import. It also keeps every server on loopback.
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_log_monitor": False}
    cluster = Cluster()  # with a token, which it keeps in ~/.ray
    try:
        with patch.object(Node, "start_api_server"):
            cluster.add_node(include_dashboard=False, no_monitor=True, **node)
        cluster.add_node(**node)
        print(cluster.address, flush=True)
        with suppress(KeyboardInterrupt):
            sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
