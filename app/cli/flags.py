"""Flags that several commands share, and flags made from settings classes."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from functools import wraps
from typing import Annotated, Any

from typer import Option

from firth.options import Options, flag

StoreFlag = Annotated[
    str | None, Option("--store", help="A folder or s3:// URL. Default: FIRTH_STORE, else ./artifacts.")
]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
NameFlag = Annotated[str, Option("--name", help="The model to publish a version of.")]
Command = Callable[..., None]


def with_settings(variables: bool = False, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Turn each parameter that is a settings class into that class's flags, and back again for the call."""

    def decorate(command: Command) -> Command:
        parameters, groups = [], {}
        for name, parameter in inspect.signature(command).parameters.items():
            if isinstance(kind := parameter.annotation, type) and issubclass(kind, Options):
                groups[name] = kind, [setting for setting in fields(kind) if setting.name not in without]
                parameters += [_parameter(setting, variables) for setting in groups[name][1]]
            else:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

        @wraps(command)
        def run(**values: Any) -> None:
            for name, (kind, settings) in groups.items():
                given = {setting.name: values.pop(setting.name) for setting in settings}
                values[name] = kind(**{key: value for key, value in given.items() if value is not None})
            command(**values)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(setting: Field[Any], variables: bool) -> inspect.Parameter:
    name, switch = flag(setting.name), setting.type is bool
    if setting.type == bool | None or (switch and variables):
        name += f"/--no-{name[2:]}"
    variable = f"FIRTH_{setting.name.upper()}" if variables else None
    annotation = Annotated[setting.type, Option(name, help=setting.metadata["help"], envvar=variable)]  # type: ignore[name-defined]
    default = None if setting.default == () else setting.default
    return inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
