"""`BaseAgent` of both editions. The platform takes over an agent's main methods and reroutes calls to them."""

import functools
from collections.abc import Callable
from typing import Any

from .log import Log

Method = Callable[..., Any]
ONE_ARGUMENT = ("predict", "exploit", "reset", "init_config")
ROUTED_2026 = (*ONE_ARGUMENT, "learn", "save_model", "load_model")


class PlatformFault(Exception):
    """The package did something that would fail on the platform. The message says what to do about it."""

    def __init__(self, message: str, culprit: Method | None = None) -> None:
        """`culprit` is the package's function at fault, if it has already returned."""
        super().__init__(message)
        self.culprit = culprit


class Host:
    """Receives one agent's routed calls. As it stands it serves an evaluation, where the agent can only act."""

    def __init__(self, edition: int, log: Log) -> None:
        self.edition, self.log = edition, log
        self.agent: Any = None
        self._running: list[str] = []

    def build(self, agent_class: Any, **arguments: Any) -> Any:
        self.agent = agent_class.__new__(agent_class)
        self.agent._signalkit_host = self
        self.run("__init__", functools.partial(self.agent.__init__, **arguments))
        return self.agent

    def call(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """Call the agent's own method as the platform does, with a keyword that only a routed method accepts."""
        method = getattr(self.agent, name)
        try:
            return method(*args, **kwargs, framework=True)
        except TypeError as error:
            if "argument 'framework'" not in str(error):
                raise
            remedy = f"put @{name}_wrapper on it" if self.edition == 2025 else "define it in the Agent class itself"
            raise PlatformFault(f"the platform cannot call {name}; {remedy}", method) from None

    def route(self, name: str, method: Method, *args: Any, **kwargs: Any) -> Any:
        allowed_inside = name == "save_model" or self.edition == 2026
        if self._running and (not allowed_inside or {name, "__init__"} & set(self._running)):
            raise PlatformFault(
                f"Agent.{self._running[-1]} calls self.{name}, which the platform reroutes; "
                "move the work to a method with another name, and call that from both"
            )
        if name in ONE_ARGUMENT:
            args, kwargs = (self._only_argument(name, *args, **kwargs),), {}
        return self.serve(name, method, *args, **kwargs)

    def _only_argument(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if not args and "list_obs_data" not in kwargs:
            raise PlatformFault(f"the platform's {name} needs one argument; pass it by position, as in {name}(data)")
        if len(args) + len(kwargs) > 1:
            self.log.warn_once(f"the platform passes only the first argument to {name}, and drops the others")
        return args[0] if args else kwargs["list_obs_data"]

    def serve(self, name: str, method: Method, *args: Any, **kwargs: Any) -> Any:
        if name not in ONE_ARGUMENT:
            return None
        try:
            return self.run(name, functools.partial(method, *args))
        except Exception as error:
            # The platform logs the error and returns None, and no game can go on with None for an action.
            if name in ("predict", "exploit"):
                raise
            self.log.exception(f"{name} failed, and the platform would go on without it: {error!r}")
            return None

    def run(self, name: str, call: Callable[[], Any]) -> Any:
        self._running.append(name)
        try:
            return call()
        finally:
            self._running.pop()


def routed(name: str, method: Method) -> Method:
    @functools.wraps(method)
    def call(agent: "BaseAgent2025", *args: Any, framework: bool = False, **kwargs: Any) -> Any:
        host = agent._signalkit_host
        if host is None:
            return method(agent, *args, **kwargs)
        if framework:
            return host.run(name, functools.partial(method, agent, *args, **kwargs))
        return host.route(name, functools.partial(method, agent), *args, **kwargs)

    return call


def _undefined(name: str) -> Method:
    def method(agent: Any, *args: Any, **kwargs: Any) -> None:
        if name not in ("reset", "init_config"):
            raise PlatformFault(f"the Agent class has no {name} method; add one")

    return routed(name, method)


class BaseAgent2025:
    """Routes only the methods that carry a wrapper."""

    _signalkit_host: Host | None = None
    predict, exploit, learn = map(_undefined, ("predict", "exploit", "learn"))
    save_model, load_model = map(_undefined, ("save_model", "load_model"))

    def __init__(self, agent_type: str = "player", device: Any = "cpu", logger: Any = None, monitor: Any = None):
        pass


class BaseAgent2026(BaseAgent2025):
    """Routes the methods in a subclass's own body. Those that come from a mixin are left as they are."""

    reset, init_config, send_sample_data = map(_undefined, ("reset", "init_config", "send_sample_data"))

    def __init__(self, agent_type: str = "player", device: Any = "cpu", logger: Any = None, monitor: Any = None):
        self.agent_type, self.device, self.logger, self.monitor = agent_type, device, logger, monitor

    def __init_subclass__(cls) -> None:
        for name in set(ROUTED_2026) & set(vars(cls)):
            setattr(cls, name, routed(name, vars(cls)[name]))

    def get_training_metrics(self) -> dict[str, float]:
        return {}
