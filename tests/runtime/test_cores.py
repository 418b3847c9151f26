import os

import pytest

from rasor._cores import usable_cores


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        (None, {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "5000 100000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/pod/app:1", {"pod/cpu.max": "400000 100000", "pod/app:1/cpu.max": "max 100000"}, 4),
        ("0::/pod/app", {"pod/cpu.max": "400000 100000", "pod/app/cpu.max": "100000 50000"}, 2),
        ("0::/app", {"other/cpu.max": "100000 100000"}, 64),
        ("2:cpu,cpuacct:/", version_1("cpu,cpuacct", "-1"), 64),
        ("2:cpu,cpuacct:/docker/a1\n0::/", version_1("cpu,cpuacct", "300000"), 3),
        ("2:cpuacct,cpu:/job", version_1("cpu/job", "500000"), 5),
        ("3:cpuset:/job\n2:cpu:/", version_1("cpu/job", "500000"), 64),
    ],
)
def test_threads_follow_the_tightest_quota(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups} if groups else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == cores
