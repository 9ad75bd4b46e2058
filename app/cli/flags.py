"""Flags that several commands share, and flags made from settings classes."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from functools import wraps
from typing import Annotated, Any

from typer import Option

from firth.options import Options, flag, is_parsed

StoreFlag = Annotated[
    str | None, Option("--store", help="A folder or s3:// URL. Default: FIRTH_STORE, else ./artifacts.")
]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
NameFlag = Annotated[str, Option("--name", help="The model to publish a version of.")]
Command = Callable[..., None]


def with_settings(*, variables: bool = False, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Turn each parameter that is a settings class into that class's flags, and back again for the call.

    With `variables`, each flag is also read from a `FIRTH_*` variable. The settings in `without` get no flag.
    """

    def flagged(kind: type[Options]) -> list[Field[Any]]:
        return [setting for setting in fields(kind) if setting.name not in without]

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        classes = {name: own[name].annotation for name in own if _is_settings(own[name].annotation)}

        @wraps(command)
        def run(**values: Any) -> None:
            for name, kind in classes.items():
                given = {setting.name: values.pop(setting.name) for setting in flagged(kind)}
                values[name] = kind(**{key: value for key, value in given.items() if value is not None})
            command(**values)

        parameters = []
        for name, parameter in own.items():
            if name in classes:
                parameters += [_parameter(setting, variables=variables) for setting in flagged(classes[name])]
            else:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _is_settings(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Options)


def _parameter(setting: Field[Any], *, variables: bool) -> inspect.Parameter:
    """The parameter from which Typer makes a setting's flag."""
    name = f"-{setting.name}" if len(setting.name) == 1 else flag(setting.name)
    can_be_turned_off = setting.type == bool | None or (setting.type is bool and variables)
    if can_be_turned_off:
        name += f"/--no-{name.removeprefix('--')}"
    variable = f"FIRTH_{setting.name.upper()}" if variables else None
    option = Option(name, help=setting.metadata["help"], envvar=variable)
    kind = list[str] | None if is_parsed(setting.type) else setting.type
    annotation = Annotated[kind, option]  # type: ignore[valid-type]
    default = None if setting.default == () else setting.default
    return inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
