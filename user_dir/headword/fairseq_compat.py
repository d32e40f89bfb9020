"""The patches without which fairseq does not import on current Python and torch.

`headword_import_hook` calls this. The other patches are applied by the user dir.
"""

import argparse
import typing
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, NoneType, SimpleNamespace
from typing import Any


def find_patched_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and spec.origin:
        loader_class = _PackageLoader if name == "fairseq" else _DataclassUtilsLoader
        spec.loader = loader_class(name, spec.origin)
    return spec


class _PackageLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        import torch
        from hydra._internal import utils as hydra_utils

        patched_argparse = SimpleNamespace(**vars(argparse) | {"ArgumentParser": _HydraParser})
        vars(hydra_utils)["argparse"] = patched_argparse
        # torch has removed this decorator. Only fairseq's import sees the substitute.
        substitutes = {} if "script" in vars(torch.jit) else {"script": lambda function: function}
        vars(torch.jit).update(substitutes)
        try:
            super().exec_module(module)
        finally:
            for name in substitutes:
                delattr(torch.jit, name)


class _DataclassUtilsLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        interpret_type = module.interpret_dc_type

        def interpret_dc_type(field_type: Any) -> Any:
            """fairseq recognizes `Optional` by its repr, which Python 3.14 changed."""
            arguments = typing.get_args(field_type)
            return arguments[0] if NoneType in arguments else interpret_type(field_type)

        vars(module)["interpret_dc_type"] = interpret_dc_type


class _HydraParser(argparse.ArgumentParser):
    def add_argument(self, *flags: Any, **options: Any) -> argparse.Action:
        """hydra passes an object as `help`, and argparse now requires a string."""
        if options.get("help") is not None:
            options["help"] = str(options["help"])
        return super().add_argument(*flags, **options)
