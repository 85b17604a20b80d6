"""For the game log: what the platform's data really looks like. Nothing here assumes a field's name or type."""

import math
from typing import Any

EVERY = 25  # steps between the frames that are examined
MOST_FIELDS = 300
FRAME_ITEMS = 6  # kept of each list in the sample frame


class FieldSurvey:
    def __init__(self) -> None:
        self.steps = 0
        self._fields: dict[str, dict[str, Any]] = {}  # by path, such as "observation.frame_state.vehicles[].speed"
        self._frame: Any = None
        self._init_state: Any = None

    def see(self, observation: Any, extra_info: Any, last: bool) -> None:
        if last or self.steps % EVERY == 0:
            self._note("observation", observation)
            if isinstance(extra_info, dict):
                self._init_state = self._init_state or _shortened(extra_info.get("init_state"), 300)
                extra_info = {key: value for key, value in extra_info.items() if key != "frame_state"}  # a copy
            self._note("extra_info", extra_info)
            self._frame = _shortened(observation, FRAME_ITEMS)
        self.steps += 1

    def _note(self, path: str, value: Any) -> None:
        if path not in self._fields and len(self._fields) >= MOST_FIELDS:
            return
        field = self._fields.setdefault(path, {"types": {}, "largest": 0})
        kind = str(value) if isinstance(value, float) and not math.isfinite(value) else type(value).__name__
        field["types"][kind] = field["types"].get(kind, 0) + 1
        if isinstance(value, dict):
            for key, item in value.items():
                self._note(f"{path}.{key}", item)
        elif isinstance(value, list | tuple):
            for item in value:
                self._note(f"{path}[]", item)
        elif isinstance(value, int | float):
            field["largest"] = max(field["largest"], abs(value))

    def sample(self, items: int) -> dict[str, Any]:
        """Every field that was seen, the last frame and `init_state`. Their lists are cut to `items`."""
        return {
            "fields": self._fields,
            "observation": _shortened(self._frame, items),
            "init_state": _shortened(self._init_state, items),
        }


def _shortened(value: Any, items: int) -> Any:
    """A copy that JSON can hold."""
    if isinstance(value, dict):
        return {str(key): _shortened(item, items) for key, item in list(value.items())[: 20 + items]}
    if isinstance(value, list | tuple):
        return [_shortened(item, items) for item in value[:items]]
    return value if value is None or isinstance(value, int | float) else str(value)[: 100 + 10 * items]
