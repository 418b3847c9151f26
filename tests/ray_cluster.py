"""A Ray cluster of two nodes, with one core each, that keeps to this machine."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

# Ray reads these when it is imported. The second keeps it to the loopback address, on Linux too.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def two_nodes():
    from ray.cluster_utils import Cluster

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Even with its reports off, a head node asks the clouds' metadata services where it is, unless this file says.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        with patch.dict(os.environ, HOME=home, RAY_TMPDIR=home):
            cluster = Cluster()
            try:
                for _ in range(2):
                    cluster.add_node(num_cpus=1, include_dashboard=False)
                yield cluster
            finally:
                cluster.shutdown()
