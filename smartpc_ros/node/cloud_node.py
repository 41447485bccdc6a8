"""What the classifier and the segmenter share: a lifecycle, parameters, one input of clouds, and diagnostics.

The executor's thread only receives. A second thread answers, so that a slow frame holds up neither tf nor services.
"""

import gc
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_msgs.msg import Header

from smartpc.errors import InputError
from smartpc.inbox import Inbox, Letter
from smartpc.input_settings import InputSettings
from smartpc.transforms import Transforms
from smartpc.upright import Lookup
from smartpc_ros.node.declaration import changed_settings, declare_settings
from smartpc_ros.node.events import PublisherEventCallbacks
from smartpc_ros.node.health import Health
from smartpc_ros.node.inputs import Inputs
from smartpc_ros.node.transforms import listen_to_transforms
from smartpc_ros.sources.source import Parcel

S = TypeVar("S", bound=InputSettings)
SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE
HEAD_START = 0.005  # seconds


class CloudNode(LifecycleNode, Generic[S]):
    def __init__(self, name: str, kind: type[S]) -> None:
        super().__init__(name)
        self.settings = declare_settings(self, kind)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._is_loaded = False
        self._failure, self._has_answered = "", threading.Event()
        self._health = Health(self.get_logger().warning)
        self._transform_topics: list[Any] = []
        self._inputs: Inputs | None = None
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._report)
        self.every(0.2, self._follow_publishers)

    def create_publisher(self, *args: Any, **options: Any) -> Any:
        """Without rclpy's handlers for a mismatch, which slow each turn of the executor. The subscriber warns of it."""
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*args, **options)

    def every(self, seconds: float, work: Callable[[], None]) -> Any:
        """By a steady clock, so that it goes on while sim time stands still."""
        return self.create_timer(seconds, work, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def complain(self, problem: str) -> None:
        self._health.complain(problem)

    def give_way(self) -> None:
        """Between the executor's turns. Its bookkeeping holds the GIL for about as long as a small frame takes."""
        self._has_answered.wait(HEAD_START)
        self._has_answered.set()

    # What a node adds.

    def input_topics(self) -> tuple[str, str]:
        """The sensor's, and that of its masks if it has any."""
        return "points", ""

    def load(self, lookup: Lookup) -> None:
        """Get ready to answer at full speed."""

    def unload(self) -> None:
        """Undo `load`."""

    def answer(self, parcel: Parcel, arrival: float) -> Sequence[str]:
        """Publish the answer, and return what the user should put right."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Do what the last answer didn't wait for."""

    def refuse(self, parcel: Parcel) -> None:
        """Publish an empty answer: none at all would stall a synchroniser downstream."""
        raise NotImplementedError

    def is_whole_frame(self, parcel: Parcel) -> bool:
        return True

    def details(self) -> dict[str, str]:
        return {}

    # The lifecycle.

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        transforms = Transforms()
        try:
            self.load(transforms.lookup)
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = _cause(error)
            self.get_logger().error(f"Can't configure: {self._failure}")
            return FAILURE
        self._transform_topics = listen_to_transforms(self, transforms)
        gc.freeze()  # a full collection would otherwise walk every library's objects in the middle of a frame
        self._is_loaded, self._failure = True, ""
        return SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._health = Health(self.get_logger().warning)
        self._inbox = Inbox(self.settings.max_wait)
        self._worker = threading.Thread(target=self._answer_all, name="answer")
        self._inputs = Inputs(self, *self.input_topics(), self.settings, self._on_parcel)
        self._worker.start()
        self.get_logger().info(f"Listening to {self._inputs.sensor.topic}")
        return SUCCESS

    def on_deactivate(self, state: LifecycleState | None = None) -> TransitionCallbackReturn:
        if self._inputs:
            self._inputs.close()
            self._inputs = None
            self._inbox.close()
            self._worker.join()
        return SUCCESS

    def on_cleanup(self, state: LifecycleState | None = None) -> TransitionCallbackReturn:
        while self._transform_topics:
            self.destroy_subscription(self._transform_topics.pop())
        if self._is_loaded:
            self._is_loaded = False
            self.unload()
            gc.unfreeze()
        return SUCCESS

    def on_shutdown(self, state: LifecycleState | None = None) -> TransitionCallbackReturn:
        self.on_deactivate()
        return self.on_cleanup()

    # While it runs.

    def _follow_publishers(self) -> None:
        if self._inputs:
            self._inputs.follow_publishers(self.settings.reliability)

    def _on_parcel(self, parcel: Parcel) -> None:
        arrival = time.monotonic()
        self._health.heard(arrival)
        self._has_answered.clear()
        size = len(parcel.message.data)
        self._inbox.put(Letter(parcel, parcel.frame_id, parcel.stamp, size, arrival, self.is_whole_frame(parcel)))

    def _answer_all(self) -> None:
        while letter := self._inbox.take():
            try:
                problems, refused = self.answer(letter.content, letter.arrival), False
            except Exception as error:  # whatever it is, out of GPU memory included, it costs one frame
                problems, refused = [f"Refused a cloud: {_cause(error)}"], True
                self.refuse(letter.content)
            self._health.answered(letter.arrival, refused)
            self._has_answered.set()
            for problem in problems:
                self._health.complain(problem)
            try:
                self.catch_up()
            except Exception as error:
                self.complain(f"Failed after answering a cloud: {_cause(error)}")

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self.settings = changed_settings(self.settings, parameters, self._is_loaded)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if self._inputs:
            self._inbox.max_wait = self.settings.max_wait
            self._follow_publishers()
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        if inputs := self._inputs:
            if (silence := self._health.silence()) > self.settings.input_timeout:
                self.complain(f"No input on {inputs.sensor.topic} for {silence:.0f} s: {inputs.silence_hint()}.")
            details = {"unpaired": str(inputs.source.pairs.passed_over)} | self.details()
            status = self._health.status(self.settings, self._inbox, inputs.sensor.count_lost(), details)
        elif self._failure:
            status = DiagnosticStatus(level=DiagnosticStatus.ERROR, message=f"Can't configure: {self._failure}")
        else:
            status = DiagnosticStatus(level=DiagnosticStatus.WARN, message="Not active")
        status.name = status.hardware_id = self.get_fully_qualified_name()
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def header_of(stamp: int, frame_id: str) -> Header:
    sec, nanosec = divmod(stamp, 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (in {place.name}, {place.filename}:{place.lineno})"
