"""A small, sound contest package of either edition, and ways of spoiling it."""

import contextlib
import sys
import warnings

import pytest

from signalkit.framework.package import Package
from signalkit.framework.standins.modules import MODULES
from signalkit.framework.standins.slot import Slot
from signalkit.submission.layout import own_surroundings, surround

PLATFORM = {
    2026: """
from common_python.utils.common_func import create_cls
from kaiwudrl.interface.agent import BaseAgent
attached = lambda method: method
predict_wrapper = exploit_wrapper = learn_wrapper = save_model_wrapper = load_model_wrapper = attached
""",
    2025: """
from kaiwu_agent.agent.base_agent import *
from kaiwu_agent.utils.common_func import attached, create_cls
""",
}
DEFINITION = """
SampleData = create_cls("SampleData", seen=2, act=3, marker=1)

@attached
def SampleData2NumpyData(sample):
    return [*sample.seen, *sample.act, sample.marker]

@attached
def NumpyData2SampleData(row):
    return SampleData(seen=row[:2], act=row[2:5], marker=row[5])
"""
AGENT = """
from pathlib import Path

class Agent(BaseAgent):
    def __init__(self, agent_type="player", device=None, logger=None, monitor=None):
        self.logger, self.lessons, self.calls = logger, 0, 0
        super().__init__(agent_type, device, logger, monitor)

    def reset(self, env_obs=None):
        self.calls = 0

    def choose(self, obs):
        return [0, obs["frame_state"]["frame_no"] // 70 % 4, 2]

    @exploit_wrapper
    def exploit(self, observation):
        return self.choose(observation["obs"])

    @learn_wrapper
    def learn(self, samples):
        assert all(sample.marker.item() == 7 and sample.act.dim() == 1 for sample in samples), "shifted columns"
        self.lessons += 1

    @save_model_wrapper
    def save_model(self, path=None, id="1"):
        Path(f"{path}/model.ckpt-{id}.pkl").write_text(str(self.lessons))

    @load_model_wrapper
    def load_model(self, path=None, id="1"):
        self.lessons = int(Path(f"{path}/model.ckpt-{id}.pkl").read_text())
"""
WORKFLOW = """
from agent_diy.feature.definition import SampleData
from tools.train_env_conf_validate import read_usr_conf

def workflow(envs, agents, logger=None, monitor=None, *args, **kwargs):
    env, agent = envs[0], agents[0]
    usr_conf = read_usr_conf("agent_diy/conf/train_env_conf.toml", logger)
    while True:
        agent.load_model(id="latest")
        obs, over, samples = START, False, []
        while not over:
            act = agent.choose(obs) if obs["legal_action"][0] else [None, None, None]
            samples.append(SampleData(seen=[1, 2], act=agent.choose(obs), marker=7))
            STEP
        agent.SEND(samples)
        agent.save_model()
"""
PROTOCOL = {
    2026: {
        "START": 'env.reset(usr_conf=usr_conf)["observation"]',
        "STEP": 'seen = env.step(act)[1]; obs, over = seen["observation"], seen["terminated"] or seen["truncated"]',
        "SEND": "send_sample_data",
    },
    2025: {
        "START": "env.reset(usr_conf=usr_conf)[0]",
        "STEP": "_, obs, terminated, truncated, _ = env.step(act); over = terminated or truncated",
        "SEND": "learn",
    },
}


def small_package(edition=2026, edits=None, files=None):
    """`edits` replaces text wherever it stands in the package; `files` adds whole files."""
    texts = {
        "agent_diy/agent.py": PLATFORM[edition] + AGENT,
        "agent_diy/feature/definition.py": PLATFORM[edition] + DEFINITION,
        "agent_diy/workflow/train_workflow.py": WORKFLOW,
        "agent_diy/conf/train_env_conf.toml": "[env_conf]\nmax_step = 100\n",
    }
    for old, new in PROTOCOL[edition].items():
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    agent = Package({name: text.encode() for name, text in texts.items()}, "diy", edition)
    contents = surround(agent, own_surroundings(edition)).files
    for old, new in (edits or {}).items():
        assert any(old.encode() in content for content in contents.values()), old
        contents = {name: content.replace(old.encode(), new.encode()) for name, content in contents.items()}
    return Package(contents | {name: text.encode() for name, text in (files or {}).items()}, "diy", edition)


def _evict():
    guests = {"agent_diy", *(name.split(".")[0] for edition in MODULES.values() for name in edition)}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] in guests}


@contextlib.contextmanager
def activated(package, root):
    """The package's slot in this very process, which saves each test a new process and a new import of torch."""
    package.unpack(root)
    earlier = _evict()
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        patch.chdir(root)
        patch.syspath_prepend(root)
        patch.setattr(Slot, "active", None)
        patch.setenv("is_train_test", "False")
        slot = Slot(root, "diy", package.edition)
        slot.activate()
        try:
            yield slot
        finally:
            _evict()
            sys.modules.update(earlier)
