"""Fills in wrapper.c.in for one function in one language binding."""
import re
from pathlib import Path
from string import Template
from typing import Dict, List, Optional

from prototypes import FortranEntry, Function
from semantics import Meaning

TEMPLATE = Template((Path(__file__).parent / "wrapper.c.in").read_text().split("*/\n", 1)[1])
PHASES = ("first", "unrecorded", "before", "during", "after", "failed", "last")
SCOPES = {"MPI_Comm": "HANDLE_COMMUNICATOR", "MPI_Win": "HANDLE_WINDOW", "MPI_File": "HANDLE_FILE"}

# How an argument reaches the calls in semantics.txt: in C, and in Fortran. Any other type is passed
# on as it is; a pointer to a handle is then read according to call.fortran.
ADAPTERS = {
    "int": ("{a}", "*(const MPI_Fint *){a}"),
    "MPI_Count": ("{a}", "*(const MPI_Count *){a}"),
    "MPI_Op": ("{a}", "PMPI_Op_f2c(*(const MPI_Fint *){a})"),
    "MPI_Info": ("&{a}", "{a}"),
    "MPI_Request": ("&{a}", "{a}"),
    "void*": ("({a} == MPI_IN_PLACE)", "fortran_is_in_place({buffer})"),
    "char*": ("(struct text){{{a}, strlen({a})}}", "fortran_text({a}, {a}_length)"),
    "...": ("control_name({a}, SIZE_MAX)", "control_name({a}, {a}_length)"),
    **{kind: (f"C_KEY({handle}, {{a}})", f"fortran_key({handle}, {{a}})")
       for kind, handle in {**SCOPES, "MPI_Datatype": "HANDLE_TYPE"}.items()},
}

# The leading C parameters that Fortran does not have.
NOT_IN_FORTRAN = {"MPI_Init": 2, "MPI_Init_thread": 2, "MPI_Info_create_env": 2}


class Wrapper:
    def __init__(self, function: Function, meaning: Meaning,
                 fortran: Optional[FortranEntry] = None) -> None:
        self.function, self.meaning, self.fortran = function, meaning, fortran
        self.kinds = [parameter.kind for parameter in function.parameters]
        self.scope = next((i for i, kind in enumerate(self.kinds) if kind in SCOPES), None)

    def argument(self, index: int, by_reference: bool = False) -> str:
        name = f"a{index}"
        if by_reference:
            length = f"&{name}_length" if self.fortran else "NULL"
            return f"(struct replaceable){{(void *)&{name}, {length}}}"
        buffer = f"*(void **){name}" if self.fortran and self.fortran.descriptors else name
        adapter = ADAPTERS.get(self.kinds[index], ("{a}", "{a}"))[bool(self.fortran)]
        if self.fortran and self.kinds[index] in ("int*", "MPI_Count*"):
            adapter = f"({self.kinds[index]}){{a}}"
        return adapter.format(a=name, buffer=buffer)

    def statement(self, text: str) -> str:
        places = {name: i for i, name in enumerate(self.meaning.parameters)}
        places["LAST"] = len(self.kinds) - 1
        text = re.sub(r"(&?)\b(\w+)\b(?!\()", lambda word: word[0] if word[2] not in places
                      else self.argument(places[word[2]], bool(word[1])), text)
        return text.replace("(", "(&call, ", 1).replace(", )", ")") + ";"

    def steps(self) -> Dict[str, str]:
        steps: Dict[str, List[str]] = {phase: [] for phase in PHASES}
        if self.scope is not None:
            steps["before"].append(f"await_scope(&call, {self.argument(self.scope)});")
            steps["after"].append(f"note_scope(&call, {self.argument(self.scope)});")
        for phase, text in self.meaning.steps:
            steps[phase].append(self.statement(text))
        return {phase: "\n    ".join(lines) for phase, lines in steps.items()}

    def description(self) -> str:
        """The struct wrapped_function, which all bindings of the function share."""
        awaited = re.findall(r"await_(\w+)", " ".join(text for _, text in self.meaning.steps))
        awaits = awaited[0] if awaited else "nothing" if self.scope is None else "scope"
        bounds = "true" if "bounds" in self.meaning.flags else "false"
        return (f"const struct wrapped_function wrapped_{self.function.name} = "
                f'{{{{"{self.function.name}", {bounds}}}, AWAITS_{awaits.upper()}}};\n')

    def c_parts(self) -> Dict[str, str]:
        function = self.function
        names = [f"a{i}" for i, kind in enumerate(self.kinds) if kind != "..."]
        declared = [parameter.declare(f"a{i}") for i, parameter in enumerate(function.parameters)]
        forward = f"P{function.name}({', '.join(names)})"
        return {
            "signature": f"{function.result} {function.name}({', '.join(declared) or 'void'})",
            "locals": "CONTROL_NAME_ARGUMENT(a0, a1);" if "..." in self.kinds else "",
            "pass_on": f"return {forward};",
            "forward": f"{function.result} result = {forward};",
            "code": "result" if function.result == "int" else "MPI_SUCCESS",
            "finish": "return result;",
        }

    def fortran_parts(self, entry: FortranEntry) -> Dict[str, str]:
        function = self.function
        indices = range(NOT_IN_FORTRAN.get(function.name, 0), len(self.kinds))
        has_error = function.result == "int" and "..." not in self.kinds
        parameters = [("void *", f"a{i}") for i in indices]
        parameters += [("MPI_Fint *", "error")] * has_error
        parameters += [("size_t ", f"a{i}_length") for i in indices
                       if self.kinds[i].startswith(("char*", "..."))]
        declared = ", ".join(kind + name for kind, name in parameters)
        forward = f"twin({', '.join(name for _, name in parameters)})"
        result = "void" if function.result == "int" else function.result
        returns = result != "void"
        return {
            "signature": f"{result} {entry.symbol}({declared})",
            "locals": f'FORTRAN_TWIN({result}, "{entry.twin}", {declared});',
            "pass_on": f"return {forward};" if returns else f"{forward};\n        return;",
            "forward": "KEEP_ERROR(error);\n    " * has_error
                       + f"{result} result = " * returns + forward + ";",
            "code": "*error" if has_error else "MPI_SUCCESS",
            "finish": "return result;" * returns,
        }

    def source(self) -> str:
        parts = self.fortran_parts(self.fortran) if self.fortran else self.c_parts()
        text = TEMPLATE.substitute(
            **parts, **self.steps(), name=self.function.name,
            fortran="true" if self.fortran else "false",
            fortran_2008="true" if self.fortran and "_f08" in self.fortran.twin else "false",
            variant="inline" if "hot" in self.meaning.flags else "shared")
        return re.sub(r"(?m)^ +\n", "", text)
