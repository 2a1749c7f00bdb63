"""llvmpipe must never end a scene by itself, since nothing would then hold its fence."""

from itertools import pairwise

import moderngl
import numpy as np
from grounds import rough

import hexterra as ht
from hexterra.gpu import fences
from hexterra.gpu.device import Device


def test_a_sync_object_comes_between_any_two_targets(monkeypatch, profile):
    events, deleted = [], []

    def record(name):
        method = getattr(moderngl.Framebuffer, name)

        def recorded(target, *arguments, **keywords):
            events.append(target.glo)
            return method(target, *arguments, **keywords)

        monkeypatch.setattr(moderngl.Framebuffer, name, recorded)

    for name in ("use", "clear", "read_into"):
        record(name)
    monkeypatch.setattr(fences, "device", lambda: Device("llvmpipe", "", 0))
    monkeypatch.setattr(fences, "_syncs", fences.deque())
    monkeypatch.setattr(fences, "_sync_after_draws", {})
    functions = fences._SyncFunctions(lambda *_: events.append(None), lambda *_: None, deleted.append)
    monkeypatch.setattr(fences, "_functions", lambda: functions)

    terrain = ht.Terrain(200 * rough((65, 65), np.random.default_rng(0), 1), 10)
    scene = ht.Scene(terrain, water=float(np.mean(terrain.height_range)))
    ht.render(scene, view="scenic", size=(64, 36))

    assert len(set(events)) > 5
    assert all(None in pair or pair[0] == pair[1] for pair in pairwise(events))
    assert len(deleted) == max(events.count(None) - 256, 0)
