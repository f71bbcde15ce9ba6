"""Reads semantics.txt, whose opening comment describes the format."""
import re
from pathlib import Path
from typing import Dict, List, NamedTuple, Set, Tuple


class Meaning(NamedTuple):
    parameters: List[str]
    flags: Set[str]
    steps: List[Tuple[str, str]]  # phase and statement


def collective_forms(name: str, meaning: Meaning) -> Dict[str, Meaning]:
    def form(hook: str) -> Meaning:
        return Meaning(meaning.parameters, meaning.flags - {"hot"},
                       meaning.steps + [("after", f"{hook}(LAST)")])

    return {"I" + name.lower(): form("post_collective"), name + "_init": form("prepare_collective")}


class Semantics:
    def __init__(self, path: Path) -> None:
        self.meanings: Dict[str, Meaning] = {}
        text = re.sub(r"(?m)^#.*\n", "", path.read_text())
        for names, parameters, flags, body in re.findall(
                r"(?m)^(\w[\w ]*) \((.*)\)(.*)\n((?: +.*\n)*)", text):
            meaning = Meaning(parameters.split(), set(flags.split()),
                              re.findall(r"(?m)^ +(\w+) (.*)", body))
            for name in names.split():
                self.meanings[name] = meaning
                if "collective" in meaning.flags:
                    self.meanings.update(collective_forms(name, meaning))

    def of(self, function: str) -> Meaning:
        return self.meanings.get(re.sub(r"^MPI_|_c$", "", function), Meaning([], set(), []))
