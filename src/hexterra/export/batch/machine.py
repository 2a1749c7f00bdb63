"""How many worker processes this machine should run, and what each one draws with."""

import math
import multiprocessing
import os
from contextlib import suppress
from pathlib import Path

from hexterra.export.batch.job import Job
from hexterra.files.memory import memory_bytes
from hexterra.gpu.device import device, device_names

_MOST_ON_CPU = 16  # Past this, more of llvmpipe's threads use the cores with less memory.
_MOST_PER_GPU = 4
_LEAST_WORK_S = 1.5  # For each worker: about three times what it takes to start.
# Rough costs of a shot on one core. A GPU leaves the processor only the first.
_SHOT_S, _FLIGHT_SAMPLE_S, _VIEW_SAMPLE_S = 0.01, 0.08e-6, 0.3e-6
_SCENERY_FACTOR = 6  # Each unrelated view displaces its ground anew.
_WORKER_BYTES, _SAMPLE_BYTES = 500e6, 100  # A worker's memory, and that of each sample of its picture.


def useful_processes(job: Job, shots: int) -> int:
    """As many as there are cores and memory for, and enough work to repay starting."""
    if multiprocessing.parent_process() is not None:
        return 1  # The caller is already sharing out the cores.
    samples = job.size[0] * job.size[1] * job.supersample**2
    if device().is_software:
        most: float = _MOST_ON_CPU
        shot_s = _SHOT_S + samples * (_FLIGHT_SAMPLE_S if job.cache else _VIEW_SAMPLE_S)
        if job.scene.drawn_detail and not job.cache:
            shot_s *= _SCENERY_FACTOR
    else:
        most, shot_s = math.inf, _SHOT_S
    by_memory = memory_bytes() / 2 / (_WORKER_BYTES + samples * _SAMPLE_BYTES)
    count = min(cores(), most, by_memory, shots * shot_s / _LEAST_WORK_S)
    if count >= 2 and not device().is_software:
        count = min(count, _MOST_PER_GPU * len(_same_gpus()))
    return max(int(count), 1)


def worker_variables(count: int) -> list[dict[str, str]]:
    """Each worker's environment variables, which share out the GPUs, or else the cores."""
    if not device().is_software:
        gpus = _same_gpus()
        return [{"HEXTERRA_DEVICE": gpus[number % len(gpus)]} for number in range(count)]
    share = math.ceil(cores() / count)
    # With 0, llvmpipe rasterises on the calling thread, which is faster than handing over to one other.
    threads = os.environ.get("LP_NUM_THREADS", str(share if share > 1 else 0))
    return [{"HEXTERRA_DEVICE": device().name, "LP_NUM_THREADS": threads}] * count


def cores() -> int:
    """How many this process may use, within a container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # With no limit, the quota is "max".
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, math.ceil(quota / period))
    return count


def _same_gpus() -> list[str]:
    """The numbers of the devices of this process's model, since another model would round differently."""
    chosen = os.environ.get("HEXTERRA_DEVICE", "").strip()
    if chosen.isdigit():
        return [chosen]
    return [str(number) for number, name in device_names().items() if name == device().name] or [chosen]
