"""From a rule file to code: the passes, then a back end."""

from pathlib import Path

from dlc.backends.options import EmitOptions, check_choice
from dlc.backends.targets import OWN_OPTIONS, TARGETS
from dlc.errors import DlcError
from dlc.rules.ir import RuleFile


def emit(file: RuleFile, target: str, options: EmitOptions) -> str:
    """The code for one target. Options that belong to another target are ignored."""
    check_choice("--target", target, list(TARGETS))
    return TARGETS[target](_prepared(file, options), options)


def emit_files(
    file: RuleFile, target: str, options: EmitOptions, path: Path
) -> dict[Path, str]:
    """The text of each file to write: `path`, and for `x.c` also the header `x.h`."""
    if target != "c" or path.suffix != ".c":
        return {path: emit(file, target, options)}
    from dlc.backends.c import emit_pair

    header = path.with_suffix(".h")
    texts = emit_pair(_prepared(file, options), options, header.name)
    return dict(zip((header, path), texts))


def check_options(target: str, options: EmitOptions) -> None:
    """Refuse an option that this target would ignore."""
    defaults = EmitOptions()
    for owner, names in OWN_OPTIONS.items():
        for name in names:
            if owner != target and getattr(options, name) != getattr(defaults, name):
                raise DlcError(
                    f"--{name.replace('_', '-')} is for --target {owner}, "
                    f"not {target}; leave it out"
                )


def _prepared(file: RuleFile, options: EmitOptions) -> RuleFile:
    if options.optimize == "readable":
        return file
    from dlc.passes import optimize

    return optimize(file)
