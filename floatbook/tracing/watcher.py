"""Sees every operation, and follows each inf or NaN from the step that made it.

A bad value's origin is kept by weak reference to its tensor's memory, so views and changes in
place share it, and no tensor is kept alive.
"""

import math
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from floatbook.simulation.steps import Event, Step
from floatbook.tracing import risks
from floatbook.tracing.calls import Call, Operand, calls, copy_targets, describe, flatten
from floatbook.tracing.faults import Element, examine, kind_of_fault
from floatbook.tracing.outcome import GRADIENT, LOSS, WEIGHT, Origin, Taint
from floatbook.tracing.places import Place, Places, is_starting_backward
from floatbook.tracing.report import TorchTrace
from floatbook.tracing.tensors import (
    SAMPLE_SIZE,
    fills_its_memory,
    first_position,
    most_extreme,
    sizes,
    values_of,
)

_UNSCALE = "amp_foreach_non_finite_check_and_unscale"
# These turn floats into integers or masks, where an inf or NaN ends.
_USE_UP = {"to_copy", "to", "gt", "ge", "lt", "le", "bucketize"}


class Watcher(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    def __init__(self, model: Any, report: TorchTrace) -> None:
        super().__init__()
        self._places = Places(model)
        self._report = report
        self._outcome = report.outcome
        self._taints: WeakKeyDictionary[Any, Taint] = WeakKeyDictionary()
        # Each weight's module, by memory, since `weight.data` is another tensor.
        self._weights: WeakKeyDictionary[Any, str | None] = WeakKeyDictionary()
        for weight in [] if model is None else model.parameters():
            if not torch.nn.parameter.is_lazy(weight) and (values := values_of(weight)) is not None:
                self._weights[values.untyped_storage()] = self._places.owner(weight)
        self._loss_is_scaled = False
        self._has_run_backward = False

    def forget_tensors(self) -> None:
        self._taints.clear()
        self._weights.clear()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        operator = describe(func)
        if (place := self._places.remember_new_node()) and place.in_scaler:
            self._loss_is_scaled = True
        if self._taints:
            self._note_gradient(args)
        if operator.is_ignored:
            return func(*args, **kwargs)
        self._report.step_count += 1
        if operator.family == _UNSCALE:
            return self._unscale(func, args, kwargs)
        if operator.family == "ones_like" and is_starting_backward():
            self._note_loss(args[0])
        copies = copy_targets(operator, args) if operator.written_positions else {}
        result = func(*args, **kwargs)
        for call in calls(operator, args, kwargs, result, copies):
            self._inspect(call)
        if self._taints and operator.family in _USE_UP and values_of(result) is None:
            self._use(args)
        return result

    def _inspect(self, call: Call) -> None:
        output = call.output
        magnitudes = sizes(output)
        is_sampled = output.numel() > SAMPLE_SIZE
        peak = abs(most_extreme(output)) if is_sampled else float(magnitudes.max())
        if not math.isfinite(peak):
            self._follow(call)
            return
        if self._taints:
            if call.operator.reads_first:
                self._use(call.arguments)
            if call.is_in_place and fills_its_memory(output):
                self._taints.pop(output.untyped_storage(), None)
        event = risks.large_values(call) if peak > risks.NEAR_LIMIT else None
        if event := event or risks.small_values(call, magnitudes):
            self._keep_risk(call, event)

    def _keep_risk(self, call: Call, event: Event) -> None:
        place = self._places.current()
        if not place.in_scaler:
            self._report.keep(self._step(call, event, place))

    def _follow(self, call: Call) -> None:
        """Give the output's inf or NaN an origin, and see whether it has arrived anywhere."""
        output, memory = call.output, call.output.untyped_storage()
        element = examine(call, most_extreme(output))
        origin = self._origin(call, element)
        # `isfinite` takes `abs`, and to test a value is not to use it.
        is_test = call.operator.family == "abs"
        if not is_test:
            self._use(call.arguments)
        earlier = self._taints.get(memory)
        if earlier and origin.is_meant and not fills_its_memory(output):
            origin = earlier.origin
        taint = self._taints[memory] = Taint(origin)
        if origin.is_meant:
            # Such as the loss of a target that is masked.
            is_result = output.numel() == 1 and element.result > 0 and -math.inf in element.inputs
        else:
            is_result = call.is_main or origin.step.phase == "backward"
        if is_result and not is_test:
            self._outcome.leave_unused(taint)
        if self._changes_weight(call) and not origin.is_meant:
            self._arrive(WEIGHT, origin)
        self._note_gradient([output])

    def _origin(self, call: Call, element: Element) -> Origin:
        suspects = [
            (origin, value)
            for operand, value in zip(element.operands, element.inputs, strict=True)
            if (origin := self._origin_of_input(call, operand, value))
        ]
        if faults := [(origin, value) for origin, value in suspects if not origin.is_meant]:
            # A NaN spreads for certain, and an inf only may.
            with_nan = [each for each, value in faults if value is not None and math.isnan(value)]
            return min(with_nan or [each for each, _ in faults], key=lambda o: o.step.number)
        if suspects and math.isinf(element.result):
            return suspects[0][0]
        step = self._step(call, element.event(kind_of_fault(call, element)))
        # A perplexity that is worked out for the log can overflow while training is sound.
        is_metric = self._has_run_backward and step.operation == "exp" and not call.output.ndim
        is_scaled = self._loss_is_scaled and (
            step.phase == "backward" or self._places.current().in_scaler
        )
        # Some of PyTorch's derivatives divide by zero, and then mask the result.
        if step.phase != "backward" or "overflow" in step.events:
            self._report.keep(step)
        return Origin(step, is_excused=is_scaled and "overflow" in step.events, is_aside=is_metric)

    def _origin_of_input(
        self, call: Call, operand: Operand | float, value: float | None
    ) -> Origin | None:
        if value is not None and math.isfinite(value):
            return None
        if not isinstance(operand, Operand):
            step = self._step(call, Event((), operand, "given", 1))
            return Origin(step, is_meant=math.isinf(operand))
        memory = operand.tensor.untyped_storage()
        taint = self._taints.get(memory)
        if taint is None and value is not None:
            taint = self._taints[memory] = Taint(self._given(operand.before))
        return taint.origin if taint else None

    def _given(self, tensor: Any) -> Origin:
        """A tensor that was bad before the trace saw it. If it has only −inf, it is a mask."""
        value = most_extreme(tensor)
        place = self._places.current()
        module = self._weights.get(tensor.untyped_storage()) or place.module
        step = Step(self._report.step_count, "input", place.line, place.file, module, place.phase)
        step.events["given"] = Event((), value, "given", first_position(tensor, value)[1])
        return Origin(step, is_meant=value == -math.inf or (value == math.inf and not tensor.ndim))

    def _step(self, call: Call, event: Event, place: Place | None = None) -> Step:
        file, line, module, phase, _ = place or self._places.current()
        operation = call.operator.name
        if phase == "backward":
            operation = torch._C._current_autograd_node().name().rpartition("::")[2]
        elif self._changes_weight(call) and module is None:
            phase, module = "optimizer", self._weights.get(call.output.untyped_storage())
        number = self._report.step_count
        return Step(number, operation, line, file, module, phase, events={event.kind: event})

    def _changes_weight(self, call: Call) -> bool:
        output = call.output
        return call.is_in_place and (
            (output.is_leaf and output.requires_grad) or output.untyped_storage() in self._weights
        )

    def _use(self, arguments: Any) -> None:
        for values in map(values_of, flatten(arguments)):
            if values is not None and (taint := self._taints.get(values.untyped_storage())):
                self._outcome.use(taint)

    def _origins(self, items: Any) -> list[Origin]:
        """Of the tensors that hold an inf or NaN now."""
        return [
            taint.origin
            for values in map(values_of, flatten(items))
            if values is not None
            and (taint := self._taints.get(values.untyped_storage()))
            and not math.isfinite(most_extreme(values))
        ]

    def _arrive(self, where: str, origin: Origin) -> None:
        self._report.keep(origin.step)
        self._outcome.arrive(where, origin)

    def _note_loss(self, loss: Any) -> None:
        self._has_run_backward = True
        self._outcome.start_backward()
        for origin in self._origins([loss]):
            self._arrive(LOSS, origin)

    def _note_gradient(self, tensors: Any) -> None:
        # Only the node that stores a gradient has a variable.
        if hasattr(torch._C._current_autograd_node(), "variable"):
            for origin in self._origins(tensors):
                self._arrive(GRADIENT, origin)

    def _unscale(self, func: Any, args: Any, kwargs: Any) -> Any:
        gradients, found_inf = args[:2]
        was_found = bool(found_inf)
        result = func(*args, **kwargs)
        self._loss_is_scaled = False
        if found_inf:
            self._outcome.skip_step(self._origins(gradients), is_new=not was_found)
        return result
