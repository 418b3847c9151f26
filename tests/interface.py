"""The public interface of the installed rasor, as plain data that a later release can be held to."""

import inspect
import re
from importlib import import_module

import typer

from rasor._cli.main import app
from rasor._server.app import create_app
from rasor._server.guard import Rules

ADAPTERS = "haystack", "langchain", "mcp", "ray", "spacy"
_CODE = re.compile(r"^```.*?^```$|`[^`]+`", re.MULTILINE | re.DOTALL)


def _parameters(function):
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            "default": None if each.default is each.empty else repr(each.default),
        }
        for each in inspect.signature(function).parameters.values()
        if not each.name.startswith("_")
    ]


def _is_ours(value):
    return getattr(value, "__module__", "").startswith("rasor")


def _described(name, value):
    is_exception = inspect.isclass(value) and issubclass(value, BaseException)
    yield name, _parameters(value) if callable(value) and _is_ours(value) and not is_exception else None
    if inspect.ismodule(value):
        own = [key for key, member in vars(value).items() if not inspect.ismodule(member) and key[0] != "_"]
        borrowed = {key for key in own if getattr(getattr(value, key), "__module__", None) != value.__name__}
        members = getattr(value, "__all__", [key for key in own if key not in borrowed or key.startswith("flat_")])
        for member in members:
            yield from _described(f"{name}.{member}", getattr(value, member))
    elif inspect.isclass(value):
        for member in {key for base in filter(_is_ours, value.__mro__) for key in vars(base) if key[0] != "_"}:
            found = getattr(value, member)
            yield f"{name}.{member}", _parameters(found) if inspect.isroutine(found) and _is_ours(found) else None


def python_names():
    """Each dotted name, with its parameters if it can be called."""
    modules = "rasor", "rasor.crf", *(f"rasor.integrations.{adapter}" for adapter in ADAPTERS)
    return dict(sorted(pair for name in modules for pair in _described(name, import_module(name))))


def flags(command=None, name="rasor"):
    command = command or typer.main.get_command(app)
    found = {name: [flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)]}
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= flags(subcommand, f"{name} {word}")
    return found


def routes():
    """Each route with the names of its query's parameters, and of the fields of its request and its replies."""
    server = create_app(None, None, Rules(None, True, 1, 1))
    described = server.openapi()
    found = {f"{method} {route.path}": [] for route in server.routes for method in getattr(route, "methods", ())}
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            in_query = {parameter["name"] for parameter in route.get("parameters", ())}
            found[f"{method.upper()} {path}"] = sorted(in_query | _fields(route, described["components"]["schemas"]))
    return dict(sorted(found.items()))


def _fields(part, schemas):
    named = [schemas[name] for name in re.findall(r"#/components/schemas/([\w-]+)", str(part))]
    return {field for schema in named for field in (*schema.get("properties", ()), *_fields(schema, schemas))}


def shown_in(pages):
    """Only what these pages show as code is promised. A parameter that they do not name keeps only its position."""
    code = " ".join(piece for page in pages for piece in _CODE.findall(page.read_text(encoding="utf-8")))
    words = {*re.findall(r"\w+", code), *re.findall(r"--[\w-]+|/[\w/.]*", code)}

    def shown_parameters(parameters):
        by_position = [each for each in parameters if each["kind"] != "KEYWORD_ONLY"]
        while by_position and by_position[-1]["default"] and by_position[-1]["name"] not in words:
            by_position.pop()
        for each in parameters:
            if each["name"] in words:
                yield each
            elif each in by_position:
                yield {"kind": each["kind"]}

    return {
        "python": {
            name: parameters and list(shown_parameters(parameters))
            for name, parameters in python_names().items()
            if name.rpartition(".")[2] in words
        },
        "flags": {
            command: [flag for flag in own if flag.startswith("--") and flag in words]
            for command, own in flags().items()
            if command.split()[-1] in words
        },
        "routes": {
            route: [field for field in fields if field in words]
            for route, fields in routes().items()
            if route.split()[1] in words and not route.startswith("HEAD")
        },
    }
