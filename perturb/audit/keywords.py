"""Giving the API's functions their keywords from the groups of options."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

from perturb.options import Options

Result = TypeVar("Result")


def takes(*groups: type[Options]) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Let a function's `**options` be just the options of these groups, for `help()` and for a mistyped keyword."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        declared = inspect.signature(function)
        parameters = {name: p for name, p in declared.parameters.items() if p.kind is not p.VAR_KEYWORD}
        for group in groups:
            for field in fields(group):
                keyword = inspect.Parameter(
                    field.name, inspect.Parameter.KEYWORD_ONLY, default=getattr(group(), field.name)
                )
                parameters.setdefault(field.name, keyword)
        signature = declared.replace(parameters=list(parameters.values()))

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Result:
            signature.bind(*arguments, **keywords)
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate
