"""Generated code as machine code, by way of the LLVM that numba brings."""

from __future__ import annotations

from collections.abc import Iterator

from llvmlite import binding

from lifecircuit.machine.cycles.code import Code, Function
from lifecircuit.machine.cycles.instructions import spelt

_PLACE = "%p{r} = getelementptr i32, ptr %s, i32 "
_TEMPLATES = {
    "load": _PLACE + "{0}\n%v{r} = load i32, ptr %p{r}",
    "store": _PLACE + "{0}\nstore i32 {1}, ptr %p{r}",
    "and": "%v{r} = and i32 {0}, {1}",
    "or": "%v{r} = or i32 {0}, {1}",
    "xor": "%v{r} = xor i32 {0}, {1}",
    "add": "%v{r} = add i32 {0}, {1}",
    "subtract": "%v{r} = sub i32 {0}, {1}",
    "multiply": "%v{r} = mul i32 {0}, {1}",
    "left": "%v{r} = shl i32 {0}, {1}",
    "right": "%v{r} = lshr i32 {0}, {1}",
    "below": "%p{r} = icmp ult i32 {0}, {1}\n%v{r} = zext i1 %p{r} to i32",
}
_TEMPLATES |= {"fetch": _TEMPLATES["load"], "put": _TEMPLATES["store"]}


class Native:
    """`look` and `tick` are addresses of functions of the array, valid while this object lives."""

    def __init__(self, code: Code):
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        target = binding.Target.from_default_triple().create_target_machine(
            binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), opt=1, jit=True
        )
        lines = [*_stage("look", code.look), *_stage("tick", code.tick)]
        module = binding.parse_assembly("\n".join(lines))
        self._engine = binding.create_mcjit_compiler(module, target)
        self._engine.finalize_object()
        self.look, self.tick = map(self._engine.get_function_address, ("look", "tick"))


def _stage(name: str, functions: list[Function]) -> Iterator[str]:
    for number, function in enumerate(functions):
        yield f"define internal void @{name}{number}(ptr %s) nounwind {{"
        yield from _body(function)
        yield "ret void }"
    yield f"define void @{name}(ptr %s) nounwind {{"
    yield from (f"tail call void @{name}{number}(ptr %s)" for number in range(len(functions)))
    yield "ret void }"


def _body(function: Function) -> Iterator[str]:
    names: dict[int, str] = {}
    for line, (result, instruction) in enumerate(function):
        if instruction.op == "constant":
            names[result] = str(instruction.arguments[0])
        else:
            names[result] = f"%v{line}"
            yield _TEMPLATES[instruction.op].format(*spelt(instruction, names), r=line)
