"""The XML files of a user's simulation: reading them, and making copies that write no output."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sumolib
from lxml import etree

from signalkit.errors import UserError

Element = Any
NOWHERE = "NUL"  # SUMO's name, on every system, for an output that is thrown away
# The attribute by which an element names a file to load. Any other `file` is an output.
LOADS = {"include": "href", "variableSpeedSign": "file", "calibrator": "file"}
WRITES = ("file", "dest", "output")
# These would let vehicles vanish, or leave them out of SUMO's records.
HIDING_ATTRIBUTES = ("timeToTeleport", "timeToTeleportBidi")
HIDING_SETTINGS = ("device.tripinfo.", "device.vehroute.", "has.tripinfo.device", "has.vehroute.device")
CHANGED_ATTRIBUTES = ("href", "edgesFile", *WRITES, *HIDING_ATTRIBUTES)
CHANGED_ELEMENTS = f"descendant::*[@key='file' or contains(@key, 'device') or @{' or @'.join(CHANGED_ATTRIBUTES)}]"


def names_an_output(setting: str) -> bool:
    """For an option, or for the key of a <param>: such as device.ssm.file, or a signal's detector `file`."""
    return setting == "file" or (setting.startswith("device.") and setting.endswith((".file", ".output")))


def read_bytes(path: Path, named_by: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{named_by}: it names {path}, which does not exist")
    return path.read_bytes()


def parse(path: Path, content: bytes) -> Element:
    try:
        packed = content.startswith(b"\x1f\x8b")  # as in SUMO, whatever the file's name
        return etree.fromstring(gzip.decompress(content) if packed else content, etree.XMLParser(huge_tree=True))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: damaged, or not a SUMO network or other XML file ({error})") from None


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def walk(path: Path, *tags: str, within: tuple[Path, ...] = ()) -> Iterator[tuple[Path, Element]]:
    """The elements with these tags, each with its file, in the order in which SUMO loads them."""
    for element in parse(path, _read(path, within)).iter(*(f"{{*}}{tag}" for tag in (*tags, "include"))):
        if tag_of(element) == "include":
            yield from walk(path.parent / element.get("href", ""), *tags, within=(*within, path))
        else:
            yield path, element


def _read(path: Path, within: tuple[Path, ...]) -> bytes:
    if path.resolve() in map(Path.resolve, within):
        raise UserError(f"{path}: it includes itself; remove that <include>")
    return read_bytes(path, within[-1] if within else path.parent)


def read_roads(path: Path) -> Any:
    """A sumolib network, with its internal lanes. Unlike `readNet`, this reads every encoding that SUMO does."""
    reader = sumolib.net.NetReader(withInternal=True)
    try:
        for _, element in walk(path, "*"):
            reader.startElement(tag_of(element), element.attrib)
    except (KeyError, IndexError, ValueError) as error:
        raise UserError(f"{path}: damaged (at {error}); save it again from netedit") from None
    return reader.getNet()


def _may_need_change(content: bytes) -> bool:
    """Most route files need none, and parsing a large one for every game would be slow."""
    hidden = ("\0", "&#", "<!DOCTYPE")  # gzip and UTF-16 have zero bytes, and these too can hide a word
    text = content.replace(b"_file.xsd", b"")
    return any(word.encode() in text for word in (*CHANGED_ATTRIBUTES, "device", *hidden))


class Copier:
    """Copies files, and the files that they load, into one folder.

    The copies have plain names, since SUMO misreads commas, colons and %20 in a path.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.originals: dict[str, Path] = {}  # by the name of the copy
        self.digest = hashlib.sha256()  # of all that decides the traffic

    def name(self, path: Path) -> str:
        name = f"input-{len(self.originals)}.xml{'.gz' * (path.suffix == '.gz')}"
        self.originals[name] = path
        return name

    def write(self, name: str, content: bytes) -> None:
        self.digest.update(content)
        (self._folder / name).write_bytes(content)

    def copy_xml(self, name: str, within: tuple[Path, ...]) -> None:
        path = self.originals[name]
        content = _read(path, within)
        self.digest.update(content)
        if _may_need_change(content):
            root = parse(path, content)
            for element in root.xpath(CHANGED_ELEMENTS):
                self._change(element, (*within, path))
            content = etree.tostring(root, encoding="utf-8")
        (self._folder / name).write_bytes(content)

    def _change(self, element: Element, within: tuple[Path, ...]) -> None:
        tag, attributes = tag_of(element), element.attrib
        for attribute in list(attributes):
            if attribute == LOADS.get(tag) and attributes[attribute]:
                name = self.name(within[-1].parent / attributes[attribute])
                self.copy_xml(name, within)
                # In full, since SUMO may open it in the middle of a game, from any working folder.
                attributes[attribute] = str(self._folder.absolute() / name)
            elif attribute in WRITES and attributes[attribute]:
                attributes[attribute] = NOWHERE
            elif attribute == "edgesFile":  # it only filters an output
                del attributes[attribute]
            elif attribute in HIDING_ATTRIBUTES:
                del attributes[attribute]
                self.digest.update(attribute.encode())
        key = attributes.get("key", "")
        if names_an_output(key):
            attributes["value"] = NOWHERE
        elif key.startswith(HIDING_SETTINGS):
            element.getparent().remove(element)
            self.digest.update(key.encode())
