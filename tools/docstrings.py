"""The public names, what their docstrings say, and what is missing from those."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from google.protobuf.message import Message

import lt_sdk
from lt_sdk.proto.setting_pb2 import setting
from lt_sdk.visuals.sim_result_to_trace import instruction_trace

# Only the fields that their docstrings list are public.
PARTLY_PUBLIC = ("LightGraph", "Program", "Core")


class Doc(NamedTuple):
    summary: str
    details: str
    arguments: dict[str, str]
    returns: str
    attributes: dict[str, str]
    methods: list[str]


def public_names(module: ModuleType = lt_sdk, prefix: str = "lt") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in module.__all__:
        thing, path = getattr(module, name), f"{prefix}.{name}"
        found |= public_names(thing, path) if inspect.ismodule(thing) else {path: thing}
    return found | {"lt.visuals.sim_result_to_trace.instruction_trace": instruction_trace}


def parse(text: str) -> Doc:
    """A summary, any details, and then the sections Args, Returns, Attributes and Methods."""
    start, *rest = re.split(r"^(Args|Returns|Attributes|Methods):", text, flags=re.M)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))

    def entries(section: str) -> dict[str, str]:
        pairs = re.findall(r"^    \**(\w+):(.*(?:\n {5}.*)*)", sections.get(section, ""), re.M)
        return {name: " ".join(words.split()) for name, words in pairs}

    summary, _, details = start.strip().partition("\n\n")
    returns, methods = (sections.get(name, "") for name in ("Returns", "Methods"))
    return Doc(
        summary=" ".join(summary.split()),
        details=details,
        arguments=entries("Args"),
        returns=" ".join(returns.split()),
        attributes=entries("Attributes"),
        methods=re.findall(r"\w+", methods),
    )


def message_doc(kind: type[Message]) -> Doc:
    """A message is described by its schema's comments, and a setting by its declaration."""
    schema = (Path(lt_sdk.__file__).parents[1] / kind.DESCRIPTOR.file.name).read_text("utf-8")
    found = re.search(rf"^// (.*)\nmessage {kind.__name__} {{\n((?s:.*?))^}}", schema, re.M)
    if not found:
        return parse("")
    described: dict[str, str] = {}
    for each in kind.DESCRIPTOR.fields:
        line = re.search(rf"^  \S.* {each.name} = \d+;((?:\s*//.*)*)", found[2], re.M)
        comment = " ".join(line[1].replace("//", "").split()) if line else ""
        options: Any = each.GetOptions()
        described[each.name] = options.Extensions[setting].means or comment
    return parse(found[1])._replace(attributes=described)


def doc_of(thing: Any) -> Doc:
    if not inspect.isclass(thing):
        return parse(inspect.cleandoc(thing.__doc__ or ""))
    if issubclass(thing, Message):
        return message_doc(thing)
    own = thing.__doc__ or ""
    is_made_up = own.startswith(f"{thing.__name__}(")  # as a dataclass gets if it has none
    doc, inherited = parse("" if is_made_up else inspect.cleandoc(own)), dict[str, str]()
    attributes = dict[str, str]()
    for base in reversed(thing.__mro__):
        if base.__module__.startswith("lt_sdk."):
            said = parse(inspect.cleandoc(base.__doc__ or ""))
            inherited, attributes = inherited | said.arguments, attributes | said.attributes
    doc = doc._replace(attributes=attributes | doc.attributes) if doc.attributes else doc
    if not inherited:
        return doc
    names = [each.name for each in parameters_of(thing)]
    return doc._replace(
        arguments=doc.arguments | {n: inherited[n] for n in names if n in inherited}
    )


def parameters_of(thing: Any) -> list[inspect.Parameter]:
    return [
        each.replace(annotation=inspect.Parameter.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]


def call_faults(name: str, function: Any, is_method: bool = False) -> Iterator[str]:
    """A method may describe its arguments in passing, by naming them in backticks."""
    doc, names = doc_of(function), [each.name for each in parameters_of(function)]
    in_passing = re.findall(r"`(\w+)`", doc.summary + doc.details) if is_method else []
    for each in names:
        if not (doc.arguments.get(each) or each in in_passing):
            yield f"{name} doesn't describe its argument {each}"
    yield from (f"{name} has no argument {each}" for each in doc.arguments if each not in names)
    gives = not inspect.isclass(function) and function.__annotations__.get("return")
    if gives and not (doc.returns or is_method):
        yield f"{name} doesn't say what it returns"


def class_faults(name: str, kind: Any) -> Iterator[str]:
    doc = doc_of(kind)
    held = [each.name for each in fields(kind) if each.init] if is_dataclass(kind) else []
    if doc.arguments:
        yield from call_faults(name, kind)
    elif kind.__name__ not in PARTLY_PUBLIC:
        lacking = (each for each in held if each[0] != "_" and not doc.attributes.get(each))
        yield from (f"{name} doesn't describe its field {each}" for each in lacking)
    ours = (base for base in kind.__mro__ if base.__module__.startswith("lt_sdk."))
    sources = "".join(inspect.getsource(base) for base in ours)
    for each in doc.attributes:
        if not (each in held or hasattr(kind, each) or f"self.{each}" in sources):
            yield f"{name} has no attribute {each}"
    for each in doc.methods:
        if getattr(kind, each, None) is None or not getattr(kind, each).__doc__:
            yield f"{name} has no method {each} with a docstring"
        else:
            yield from call_faults(f"{name}.{each}", getattr(kind, each), is_method=True)


def faults(name: str, thing: Any) -> Iterator[str]:
    if not doc_of(thing).summary:
        yield f"{name} has no docstring"
    elif not inspect.isclass(thing):
        yield from call_faults(name, thing)
    elif not issubclass(thing, Message):
        yield from class_faults(name, thing)
