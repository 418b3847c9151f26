"""The public interface of the installed rasor, as plain data that a later release can be held to."""

import inspect

import typer

import rasor
import rasor.crf
from rasor._cli.main import app
from rasor._server.app import create_app
from rasor._server.guard import Rules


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
    return dict(sorted([*_described("rasor", rasor), *_described("rasor.crf", rasor.crf)]))


def flags(command=None, name="rasor"):
    command = command or typer.main.get_command(app)
    found = {name: [flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)]}
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= flags(subcommand, f"{name} {word}")
    return found


def routes():
    """Each route with its query's parameters, and each body with its fields."""
    server = create_app(None, None, Rules(None, True, 1, 1))
    described = server.openapi()
    found = {f"{method} {route.path}": [] for route in server.routes for method in getattr(route, "methods", ())}
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            found[f"{method.upper()} {path}"] = [parameter["name"] for parameter in route.get("parameters", ())]
    bodies = {name: list(schema["properties"]) for name, schema in described["components"]["schemas"].items()}
    return dict(sorted((found | bodies).items()))
