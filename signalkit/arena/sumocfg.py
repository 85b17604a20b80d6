"""A user's SUMO configuration. It always runs from a copy, so that nothing is written beside their files."""

import functools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from sumolib.miscutils import parseTime

from signalkit.arena import sumo
from signalkit.arena.inputs import HIDING_SETTINGS, NOWHERE, Copier, names_an_output, read_bytes, walk
from signalkit.errors import UserError

COPY = "game.sumocfg"
# A vehicle with the SSM device writes a file of its own, unless one is named.
RUN_COPY = ["-c", COPY, "--device.ssm.file", NOWHERE]
XML_INPUTS = ("net-file", "route-files", "additional-files", "weight-files", "load-state", "device.fcd-replay.files")
TABLE_INPUTS = ("astar.all-distances", "astar.landmark-distances")
# The arena sets the seed and the outputs, and follows every vehicle along its lanes until it arrives.
DROPPED_SECTIONS = ("output", "report", "traci_server", "gui_only", "mesoscopic")
SEEDS = ("random", "seed")
OVERRIDDEN = (
    "time-to-teleport",
    "max-num-teleports",
    "max-depart-delay",
    "collision.action",
    "intermodal-collision.action",
    "mesosim",
    *HIDING_SETTINGS,
)


@dataclass(frozen=True)
class Sumocfg:
    path: Path
    options: dict[str, str]  # all that are kept, except the input files
    inputs: dict[str, list[Path]]
    validation: list[str]  # how strictly the user has SUMO check the files, as arguments
    overridden: list[str]  # the options that would have changed what is measured

    def seconds(self, option: str, default: float) -> float:
        try:
            return float(parseTime(self.options.get(option, default)))
        except (TypeError, ValueError):
            raise UserError(f"{self.path}: {option} must be seconds or hours:minutes:seconds") from None

    @functools.cached_property
    def begin(self) -> float:
        if "begin" in self.options or "load-state" not in self.inputs:
            return self.seconds("begin", 0)
        times = (parseTime(state.get("time", 0)) for _, state in walk(self.inputs["load-state"][0], "snapshot"))
        return float(next(times, 0))

    @property
    def end(self) -> float | None:
        end = self.seconds("end", -1)
        return end if end >= 0 else None

    @property
    def step(self) -> float:
        return self.seconds("step-length", 1)

    def files(self, *options: str) -> list[Path]:
        return [path for option in options for path in self.inputs.get(option, [])]

    def copy_into(self, folder: Path) -> Copier:
        copier, root = Copier(folder), ElementTree.Element("configuration")
        copies = {option: [copier.name(path) for path in paths] for option, paths in self.inputs.items()}
        for option, value in (self.options | {option: ",".join(names) for option, names in copies.items()}).items():
            ElementTree.SubElement(root, option, value=value)
        copier.write(COPY, ElementTree.tostring(root))
        for option, names in copies.items():
            for name in names:
                if option in XML_INPUTS:
                    copier.copy_xml(name, (self.path,))
                else:
                    copier.write(name, read_bytes(copier.originals[name], self.path))
        return copier


def read_sumocfg(path: Path) -> Sumocfg:
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    return _read_sumocfg(path, path.read_bytes())


@functools.lru_cache(maxsize=4)
def _read_sumocfg(path: Path, content: bytes) -> Sumocfg:
    """SUMO rewrites the file first, which checks it and gives every option its full name and its section."""
    with tempfile.TemporaryDirectory(prefix="signalkit-") as folder:
        Path(folder, COPY).write_bytes(content)
        if fault := sumo.run("sumo", ["-c", COPY, "--save-configuration", "full.xml"], Path(folder)):
            raise UserError(f"{path}: SUMO cannot read it: {fault.replace(COPY, path.name)}")
        sections = ElementTree.parse(Path(folder, "full.xml")).getroot()
    options, validation, overridden = {}, [], []
    for section in sections:
        for option in section:
            name, value = option.tag, option.attrib["value"]
            if name.startswith("xml-validation"):
                validation += [f"--{name}", value]
            elif name.startswith(OVERRIDDEN):
                overridden += [name] if value not in ("-1", "false", "warn") else []
            elif not (section.tag in DROPPED_SECTIONS or name in SEEDS or names_an_output(name)):
                options[name] = value
    inputs = {option: _paths(path, names) for option in XML_INPUTS + TABLE_INPUTS if (names := options.pop(option, ""))}
    if emission_tables := options.get("phemlight-path"):  # a folder, which SUMO only reads
        options["phemlight-path"] = f"{_paths(path, emission_tables)[0]}/"
    if "net-file" not in inputs:
        raise UserError(f'{path}: it names no network; add <net-file value="NAME.net.xml"/>')
    return Sumocfg(path, options, inputs, validation, overridden)


def _paths(config: Path, names: str) -> list[Path]:
    """A name is escaped once by SUMO's rewriting, and once by netedit. SUMO also fills in ${VARIABLE} and ~."""
    given = [os.path.expandvars(unquote(unquote(name)).strip()) for name in names.split(",")]
    return [config.parent / os.path.expanduser(name) for name in given if name]  # noqa: PTH111  (never raises)
