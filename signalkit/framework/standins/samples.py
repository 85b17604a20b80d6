"""The platform's record classes, and the flat rows in which samples travel to the learner."""

import itertools
import numbers
from typing import Any

import numpy as np

from .log import Log
from .routing import PlatformFault


class Frame:
    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)


def _record_class(name: str, defaults: dict[str, Any], **extras: Any) -> type:
    def __init__(self: Any, **values: Any) -> None:
        if not values.keys() <= defaults.keys():
            raise AttributeError(f"{name} has no field {min(values.keys() - defaults.keys())}; add it to create_cls")
        vars(self).update(defaults, **values)

    return type(name, (), defaults | extras | {"__init__": __init__})


def create_cls_2025(cls_name: str, **defaults: Any) -> type:
    return _record_class(cls_name, defaults)


def create_cls_2026(cls_name: str, **fields: Any) -> type:
    """Whole numbers are widths, if every other value is None. A field that is not given is None in any case."""
    given = {field: value for field, value in fields.items() if value is not None}
    if given and all(isinstance(value, numbers.Integral) for value in given.values()):
        return _record_class(cls_name, dict.fromkeys(fields), FIELD_DIMS=given)
    return _record_class(cls_name, dict.fromkeys(fields))


def attached(definition: Any) -> Any:
    definition._signalkit_attached = True
    return definition


class Rows2025:
    """The package converts its own samples, and gets each row back as a tensor."""

    def __init__(self, definition: Any) -> None:
        self._to_row, self._to_sample = definition.SampleData2NumpyData, definition.NumpyData2SampleData
        for convert in (self._to_row, self._to_sample):
            if not hasattr(convert, "_signalkit_attached"):
                raise PlatformFault(f"the platform cannot find {convert.__name__}; put @attached on it", convert)

    def flatten(self, sample: Any) -> np.ndarray:
        return np.array(self._to_row(sample), dtype=np.float32)

    def restore(self, batch: Any) -> Any:
        return [self._to_sample(row) for row in batch]


class Rows2026:
    """Fields are joined as they come and cut apart by declared width, so a wrong width shifts all that follow.

    With no declared widths the package sends arrays, and `learn` gets the batch as one tensor.
    """

    def __init__(self, definition: Any, log: Log) -> None:
        self._class, self._log = getattr(definition, "SampleData", None), log
        self._widths = getattr(self._class, "FIELD_DIMS", None) or getattr(definition, "SAMPLE_DATA_DIMS", None)

    def flatten(self, sample: Any) -> np.ndarray:
        if not self._widths:
            if hasattr(sample, "__len__"):
                return np.array(sample, dtype=np.float32)
            raise PlatformFault(
                "SampleData declares no widths; make it with create_cls('SampleData', FIELD=WIDTH, ...)"
            )
        parts = []
        for field, width in self._widths.items():
            value = getattr(sample, field, None)
            parts.append(np.asarray([] if value is None else value, dtype=np.float32).ravel())
            if parts[-1].size != width:
                holds = "is None" if value is None else f"holds {parts[-1].size}"
                self._log.warn_once(
                    f"SampleData.{field} is declared {width} wide but {holds}, so learn gets later fields shifted"
                )
        return np.concatenate(parts)

    def restore(self, batch: Any) -> Any:
        if not (self._class and self._widths):
            return batch
        columns = {}
        for (field, width), end in zip(self._widths.items(), itertools.accumulate(self._widths.values()), strict=True):
            if width == 1 and end > batch.shape[1]:
                raise PlatformFault(
                    f"a sample ends before its field {field}, because an earlier field is None or too short; "
                    "give every field the width that create_cls declares"
                )
            columns[field] = batch[:, end - 1] if width == 1 else batch[:, end - width : end]
        return [self._class(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


class NeedsCpu(Exception):
    """A tensor on a GPU was used as an array."""


def as_if_on_gpu(tensor: Any) -> Any:
    """The tensor, and all that is computed from it, raises NeedsCpu when read as an array without `.cpu()`."""
    import torch

    class OnGpu(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            name, kwargs = getattr(func, "__name__", ""), kwargs or {}
            if name in ("numpy", "__array__") and not kwargs.get("force"):
                raise NeedsCpu("this fails if the platform's learner has a GPU; call .cpu() on the tensor first")
            result = super().__torch_function__(func, types, args, kwargs)
            words = [arg for arg in (*args, *kwargs.values()) if isinstance(arg, str)]
            return result.as_subclass(torch.Tensor) if name == "cpu" or (name == "to" and "cpu" in words) else result

    return tensor.as_subclass(OnGpu)
