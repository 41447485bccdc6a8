"""The classifier's services. They have standard types, so the package needs no interfaces of its own."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from std_srvs.srv import Trigger

from smartpc import SHIPPED_MODELS
from smartpc.errors import InputError
from smartpc.pipeline import Pipeline
from smartpc_ros.node.cloud_node import CloudNode
from smartpc_ros.node.map_keeper import MapKeeper


def create_services(node: CloudNode, pipeline: Pipeline, keeper: MapKeeper, in_use: threading.Lock) -> list[Any]:
    def reset(_: Any) -> str:
        with in_use:
            pipeline.reset()
        return "Adaptation and tracks are reset."

    def save(_: Any) -> str:
        if (path := node.settings.save_to or node.settings.model) in SHIPPED_MODELS:
            raise InputError(f"{path} is a shipped model, which is never changed; set `save_to` to a file")
        with in_use:
            pipeline.classifier.save(path)
        return f"Wrote {path}."

    def teach(request: Any) -> str:
        name, value = _only_parameter(request)
        if value.type not in (0, 2) or value.string_value or value.double_value:
            raise InputError("give the object's id as the integer_value")
        with in_use:
            return f"Taught {name} from {pipeline.teach(name, value.integer_value)} views."

    def forget(request: Any) -> str:
        with in_use:
            pipeline.forget(name := _only_parameter(request)[0])
        return f"Forgot {name}."

    works: dict[str, Callable[[Any], str]] = {"reset": reset, "save": save, "teach": teach, "forget": forget}
    works |= {"save_map": lambda _: keeper.save(), "clear_map": lambda _: keeper.clear()}
    kinds = dict.fromkeys(("teach", "forget"), SetParametersAtomically)
    return [node.create_service(kinds.get(name, Trigger), f"~/{name}", partial(_serve, works[name])) for name in works]


def _serve(work: Callable[[Any], str], request: Any, response: Any) -> Any:
    try:
        outcome = True, work(request)
    except (InputError, OSError) as error:
        outcome = False, str(error)
    if hasattr(response, "result"):
        response.result.successful, response.result.reason = outcome
    else:
        response.success, response.message = outcome
    return response


def _only_parameter(request: Any) -> tuple[str, Any]:
    if len(request.parameters) != 1:
        raise InputError("give one parameter, whose name is the class")
    return request.parameters[0].name, request.parameters[0].value
