"""Choosing a device, on stand-ins for the hardware and the systems that are not at hand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info

from hexterra.errors import DeviceError
from hexterra.gpu import device


@pytest.fixture
def choose(monkeypatch):
    """Device 0 is too old, 1 is a GPU and 2 is llvmpipe."""

    def create_context(device_index, **_):
        name = {1: "Big GPU 2000", 2: "llvmpipe (LLVM 15)"}[device_index]
        return SimpleNamespace(info={"GL_RENDERER": name}, release=lambda: None)

    def choose(wanted):
        monkeypatch.setenv("HEXTERRA_DEVICE", wanted)
        return device.context.__wrapped__().info["GL_RENDERER"]

    monkeypatch.setattr(device.moderngl, "create_context", create_context)
    monkeypatch.setattr(device, "sys", SimpleNamespace(platform="linux"))
    return choose


@pytest.mark.parametrize(("wanted", "chosen"), [("", "Big"), ("2", "llvmpipe"), ("LLVMpipe", "llvmpipe")])
def test_an_unusable_device_is_passed_over_and_any_other_can_be_chosen(choose, wanted, chosen):
    assert choose(wanted).startswith(chosen)


def test_a_wrong_choice_lists_the_devices(choose):
    with pytest.raises(DeviceError, match="1 is Big GPU 2000; 2 is llvmpipe"):
        choose("0")


def test_blas_has_one_thread_only_while_drawing():
    def threads():
        return [each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]]

    before = threads()
    assert (device.run(threads), threads()) == ([1] * len(before), before)


def test_window_messages_are_answered_on_the_contexts_thread_until_exit(monkeypatch):
    thread, answered_on = ThreadPoolExecutor(1, thread_name_prefix="context"), []
    waiting = iter([False, True, True])

    def dispatch(_):
        answered_on.append(threading.current_thread().name)
        thread.shutdown(wait=False)

    monkeypatch.setattr(device, "_thread", thread)
    user32 = SimpleNamespace(PeekMessageW=lambda *_: next(waiting, False), DispatchMessageW=dispatch)
    device._answer_window_messages(user32)
    assert answered_on == ["context_0"] * 2
