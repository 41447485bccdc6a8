"""Runs a node until Ctrl-C."""

import ctypes
import queue
import signal
import sys
import threading
from collections.abc import Callable

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from smartpc.errors import InputError
from smartpc_ros.node.cloud_node import SUCCESS, CloudNode

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's


def run_node(make_node: Callable[[], CloudNode]) -> int:
    _keep_freed_memory()
    stop: queue.SimpleQueue[int] = queue.SimpleQueue()  # the one primitive that a signal handler may touch
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: stop.put(caught))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)  # rclpy's own handler can crash at exit
    try:
        node = make_node()
        try:
            if node.settings.autostart and (node.trigger_configure() != SUCCESS or node.trigger_activate() != SUCCESS):
                return 1
            _spin(node, stop)
            return 0
        finally:
            node.on_shutdown()
            node.destroy_node()
    except InputError as error:
        print(f"smartpc: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.shutdown()


def _keep_freed_memory() -> None:
    """glibc would hand a large frame's arrays back to the system, and the next frame would wait for each page."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 64 * 2**20)


def _spin(node: CloudNode, stop: "queue.SimpleQueue[int]") -> None:
    """In another thread, since Python handles no signal while the executor waits."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    stopping = threading.Event()

    def spin() -> None:
        while not stopping.is_set():
            try:
                executor.spin_once()
                node.give_way()
            except Exception as error:  # rclpy raises, for one, when asked for an impossible lifecycle transition
                node.get_logger().error(f"{type(error).__name__}: {error}", throttle_duration_sec=1.0)

    thread = threading.Thread(target=spin, name="executor")
    thread.start()
    stop.get()
    stopping.set()
    executor.wake()
    thread.join()
    executor.shutdown()
