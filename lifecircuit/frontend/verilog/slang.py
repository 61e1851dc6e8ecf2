"""Running slang: parsing, choosing the top, `-D`, and slang's own errors and warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyslang
from pyslang import ast, parsing, syntax

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.hierarchy import MAX_DEPTH, choose_top
from lifecircuit.frontend.verilog.sources import VerilogSources

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_NUMBER = re.compile(r"(?i)-?(?:[0-9_]*'s?[bodh] ?[\w?]+|'[01xz]|[0-9]+\.[0-9]+(?:e-?[0-9]+)?)")
_PREDEFINED = {"SYNTHESIS": "1", "YOSYS": "1"}
_MOST_POWER_WORK = 65_536**2 * 32  # the widest vector, to the power of an `integer`
_END_OF_SKIP = "translate_on"  # slang keeps only a view of it
_SKIPPING = syntax.CommentHandler(syntax.CommentHandler.Kind.TranslateOff, _END_OF_SKIP)
_FLAGS = (
    ast.CompilationFlags.AllowUseBeforeDeclare
    | ast.CompilationFlags.AllowHierarchicalConst
    | ast.CompilationFlags.AllowMergingAnsiPorts
    | ast.CompilationFlags.AllowRecursiveImplicitCall
    | ast.CompilationFlags.AllowBareValParamAssignment
    | ast.CompilationFlags.AllowSelfDeterminedStreamConcat
    | ast.CompilationFlags.AllowUnnamedGenerate
    | ast.CompilationFlags.RelaxEnumConversions
    | ast.CompilationFlags.RelaxStringConversions
)


def _codes(names: str) -> set[pyslang.DiagCode]:
    return {getattr(pyslang.Diags, name) for name in names.split()}


# Against the standard, but clear in meaning, and taken by the usual tools.
_TOLERATED = _codes("ImplicitNetPortNoDefault MisplacedTrailingSeparator")
_WARNINGS = _codes(
    "PortWidthTruncate PortWidthExpand IndexOOB RangeOOB RangeWidthOOB VectorLiteralOverflow "
    "WarningTask"
)
# Slang only warns of these, and goes on with a design that is not the one written.
_ERRORS = _codes(
    "DuplicateDefinition Redefinition RedefinitionDifferentType "
    "UnknownSystemName RangeSelectReversed"
)
_MESSAGES = {
    pyslang.Diags.UnknownModule: ("there is no module `{}`", "name the file that defines it too"),
    pyslang.Diags.CouldNotOpenIncludeFile: ("cannot find `{}`", "give its folder with -I"),
    pyslang.Diags.ExceededMaxIncludeDepth: ("this file includes itself", "add an `ifndef guard"),
    pyslang.Diags.AssignToNet: ("`{}` is a wire, which a block cannot assign", "declare it `reg`"),
}


def read_modules(texts: Mapping[str, str], include: Sequence[Path]) -> dict[str, tuple[str, ...]]:
    """Each module with the names of its parameters, in order."""
    sources, modules = VerilogSources(texts, include), {}
    tree = _parse(sources, _PREDEFINED)  # its nodes keep neither it nor the sources alive
    for module in _modules(tree):
        header = module.header.parameters
        declarations = [] if header is None else header.declarations
        if header is None:
            declarations = [m.parameter for m in module.members if hasattr(m, "parameter")]
        modules[module.header.name.valueText] = tuple(
            declarator.name.valueText
            for declaration in declarations
            if isinstance(declaration, syntax.SyntaxNode)
            and declaration.keyword.valueText != "localparam"
            for declarator in declaration.declarators
            if isinstance(declarator, syntax.SyntaxNode)
        )
    return modules


class Elaboration:
    """`top` is the instance of the top module. Slang elaborates each part when it is looked at."""

    def __init__(
        self, sources: VerilogSources, top: str | None, defines: Mapping[str, int | str]
    ) -> None:
        self._sources = sources
        values = {name: _literal(value) for name, value in defines.items()}
        for name in values:
            if not _NAME.fullmatch(name):
                raise LifeCircuitError(
                    f"`{name}` is not a Verilog name",
                    sources.file,
                    "give -D a parameter or a macro",
                )
        macros = {
            name: values.pop(name)
            for name in defines
            if sources.mention(rf"`(?:(?:ifdef|ifndef|elsif)\s+)?{re.escape(name)}(?![\w$])")
        }
        tree = _parse(self._sources, _PREDEFINED | macros)
        self._name = choose_top(
            top, *_candidates(tree), sources.file
        )  # slang keeps only a view of it
        options = ast.CompilationOptions()
        options.flags, options.topModules = _FLAGS, {self._name}
        options.paramOverrides = [f"{name}={value}" for name, value in values.items()]
        options.defaultTimeScale = pyslang.TimeScale.fromString("1ns/1ps")
        options.maxInstanceDepth = MAX_DEPTH
        self._compilation = ast.Compilation(pyslang.Bag([options]))
        self._compilation.addSyntaxTree(tree)
        self.root = self._compilation.getRoot()
        if not self.root.topInstances:
            raise LifeCircuitError(
                f"a parameter of `{self._name}` has no value", sources.file, "give it one with -D"
            )
        self.top = self.root.topInstances[0]
        settable = {each.name for each in self.top.body.parameters if not each.isLocalParam}
        for name in values:
            if name not in settable:
                raise LifeCircuitError(
                    f"`{name}` is neither a parameter of `{self._name}` nor a macro that it uses",
                    sources.file,
                    "check the name given to -D",
                )

    def attributes(self, statement: ast.Statement) -> set[str]:
        return {each.name for each in self._compilation.getAttributes(statement)}

    def check(self) -> None:
        if self._sources.mention(r"[^/*]\*\*[^/*]"):
            self.top.visit(lookup_table={ast.ExpressionKind.BinaryOp: self._check_power})
        diagnostics = list(self._compilation.getAllDiagnostics())
        if (error := _first_error(diagnostics)) is not None:
            raise _explained(self._sources, error)
        found = [
            (_text(self._sources, d), _span(self._sources, d))
            for d in diagnostics
            if d.code in _WARNINGS
        ]
        for message, span in dict.fromkeys(found):
            warn(message, span)

    def _check_power(self, binary: ast.BinaryExpression) -> None:
        """Slang would work out a constant one, however long that took."""
        if binary.op == ast.BinaryOperator.Power:
            base, exponent = binary.type.bitWidth, binary.right.type.bitWidth
            if base**2 * exponent > _MOST_POWER_WORK:
                raise LifeCircuitError(
                    f"this raises {base:,} bits to a power of {exponent:,} bits",
                    self._sources.span(binary.sourceRange.start),
                    "use narrower operands",
                )


def _parse(sources: VerilogSources, macros: Mapping[str, str]) -> syntax.SyntaxTree:
    """A .v file that is not SystemVerilog is read again, with `logic` and `bit` as names."""
    manager = sources.manager
    lexer, preprocessor = parsing.LexerOptions(), parsing.PreprocessorOptions()
    lexer.commentHandlers = {
        word: {"translate_off": _SKIPPING} for word in ("synopsys", "synthesis", "pragma")
    }
    preprocessor.predefines = [f"{name}={value}" for name, value in macros.items()]
    preprocessor.additionalIncludePaths = sources.folders
    preprocessor.maxIncludeDepth = MAX_DEPTH
    older: dict[str | None, LifeCircuitError] = {}  # and why each is no SystemVerilog
    while True:
        buffers = []
        for name, buffer in sources.roots.items():
            if name in older:
                begin, end = '`begin_keywords "1364-2005"\n', "`end_keywords\n"
                buffers += [manager.assignText(begin), buffer, manager.assignText(end)]
            else:
                buffers.append(buffer)
        tree = syntax.SyntaxTree.fromBuffers(buffers, manager, pyslang.Bag([lexer, preprocessor]))
        error = _first_error(tree.diagnostics)
        if error is None:
            return tree
        blamed = sources.root_of(error.location)
        refusal = _explained(sources, error, "syntax error: ")
        if blamed in older:
            raise max(older[blamed], refusal, key=lambda e: (e.spans[0].line, e.spans[0].column))
        if not blamed or blamed.lower().endswith((".sv", ".svh")):
            raise refusal
        older[blamed] = refusal


def _first_error(diagnostics: Iterable[pyslang.Diagnostic]) -> pyslang.Diagnostic | None:
    allowed = _TOLERATED | _WARNINGS
    errors = (d for d in diagnostics if d.isError() or d.code in _ERRORS)
    return next((error for error in errors if error.code not in allowed), None)


def _explained(
    sources: VerilogSources, error: pyslang.Diagnostic, prefix: str = ""
) -> LifeCircuitError:
    if error.code in _MESSAGES:
        message, hint = _MESSAGES[error.code]
        span = _span(sources, error)
        name = (
            error.args[0]
            if error.args
            else "".join(_NAME.findall(span.text[span.column - 1 :])[:1])
        )
        return LifeCircuitError(message.format(name), span, hint)
    hint = "this is the message of slang, which reads standard Verilog and SystemVerilog"
    return LifeCircuitError(prefix + _text(sources, error), _span(sources, error), hint)


def _text(sources: VerilogSources, diagnostic: pyslang.Diagnostic) -> str:
    return re.sub(
        r"(?<!\w)'([^']+)'(?!\w)",
        r"`\1`",
        pyslang.DiagnosticEngine(sources.manager).formatMessage(diagnostic),
    )


def _span(sources: VerilogSources, diagnostic: pyslang.Diagnostic) -> Span:
    known = diagnostic.location != pyslang.SourceLocation.NoLocation
    return sources.span(diagnostic.location) if known else sources.file


def _literal(value: int | str) -> str:
    """A value of `-D` in Verilog. Text is a string, unless it spells a number such as 8'h3f."""
    if not isinstance(value, str):
        if abs(value) >> 31:
            return f"{'-' * (value < 0)}{value.bit_length() + 1}'sh{abs(value):x}"
        return f"{value:d}"
    if _NUMBER.fullmatch(value):
        return value
    data = value.encode(errors="replace")
    return '"{}"'.format("".join(chr(c) if bytes([c]).isalnum() else f"\\{c:03o}" for c in data))


def _modules(tree: syntax.SyntaxTree) -> list[syntax.ModuleDeclarationSyntax]:
    return [each for each in tree.root.members if each.kind == syntax.SyntaxKind.ModuleDeclaration]


def _candidates(tree: syntax.SyntaxTree) -> tuple[list[str], list[str]]:
    """All modules, and those that could be the top: test benches, having no ports, cannot."""
    names, designs, used = [], [], set()
    for module in _modules(tree):
        names.append(name := module.header.name.valueText)
        if module.header.ports is not None and len(module.header.ports.ports):
            designs.append(name)
            parts: list[syntax.SyntaxNode] = []
            module.visit(lookup_table={syntax.SyntaxKind.HierarchyInstantiation: parts.append})
            used |= {part.type.valueText for part in parts} - {name}
    return names, [name for name in dict.fromkeys(designs or names) if name not in used]
