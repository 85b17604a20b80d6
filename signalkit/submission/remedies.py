"""A failed stage as the contestant reads it: the error, their line of code, and what to do."""

import re

from signalkit.framework.package import Package

_REMEDIES = {  # the first that matches the error is shown
    r"RuntimeWarning": (
        "The platform turns every RuntimeWarning into an error. Avoid the operation itself: for example, write "
        "x / np.maximum(n, 1), because np.where(n > 0, x / n, 0) still divides by 0."
    ),
    r"ModuleNotFoundError.*\btools\b": (
        "Import `tools` only in the workflow's file, because the learner may not have it. The check provides "
        "tools.train_env_conf_validate and tools.metrics_utils."
    ),
    r"(ModuleNotFound|Import)Error.*\b(kaiwudrl|kaiwu_agent|common_python)\b": (
        "Import only the platform modules that the {edition} template imports. The editions have different modules."
    ),
    r"ModuleNotFoundError": (
        "The platform has only the standard library, numpy, torch, PyYAML and your slot's folder. If the module is "
        "yours, move it into agent_{slot}/ and import it from there. Otherwise remove the import."
    ),
    r"FileNotFoundError.*None": "Define save_model and load_model in the Agent class, with their wrappers in 2025.",
    r"FileNotFoundError": "Keep the file inside agent_{slot}/, and open it by a path that starts from __file__.",
    r"interop threads": "Call torch.set_num_interop_threads only once, at the top of agent.py.",
    r"'Log' object has no attribute": "The platform's logger has debug, info, warning, error, critical and exception.",
    r"'Tensor' object has no attribute": "`learn` gets tensors, not arrays. Use torch functions, or .cpu().numpy().",
    r"state_dict": "The checkpoint does not fit this network. Train again, or restore the network that saved it.",
    r"NotImplementedError|'NoneType'": "Finish this code, or the function whose result it uses. It may be a stub.",
    r"SyntaxError|IndentationError": "Correct this line. The platform has Python 3.11.",
}
_NO_RESET = "Evaluation may never call reset, so `exploit` must work without it."
_BY_STAGE = {  # for an error that no pattern explains, by the first stage that it failed
    "game on SUMO": f"Correct this line. {_NO_RESET}",
    "smoke test": "Correct this line. The smoke test sets is_train_test, and calls `learn` with only 2 samples.",
    "training task": "Correct this line. Four workflows run, each with its own process_index.",
    "loading": "Make load_model read the checkpoint. Otherwise the platform plays with untrained weights.",
    "evaluation at gates": f"{_NO_RESET} It may get init_state only in the first frame, and no score_info or lights.",
    "evaluation on every step": "Make `exploit` return [None, None, None] when legal_action[0] is 0.",
    "evaluation of the saved model": "Make load_model read what save_model writes, in a new process.",
}
_IN_ALL_TRAINING = "Correct this line. It would end the training task on the platform."


def explain(fault: str, stages: list[str], package: Package) -> str:
    """A fault that names no Python error is the platform's own rule, and already says what to do."""
    lines = [fault]
    if place := re.match(r"([^,]+), line (\d+): ", fault):
        code = package.files.get(place[1], b"").splitlines()[int(place[2]) - 1 :][:1]
        lines += [f"    {line.decode(errors='replace').strip()[:200]}" for line in code]
    if stages[0] in _BY_STAGE and re.match(r"\w+: ", fault[place.end() if place else 0 :]):
        remedies = [remedy for pattern, remedy in _REMEDIES.items() if re.search(pattern, fault)]
        remedies.append(_IN_ALL_TRAINING if {"smoke test", "training task"} <= set(stages) else _BY_STAGE[stages[0]])
        lines.append(f"What to do: {remedies[0].format(slot=package.slot, edition=package.edition)}")
    return "\n".join(f"  {line}" for line in lines)
