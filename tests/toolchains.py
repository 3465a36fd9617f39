"""The compilers and flags that generated C is held to."""

from dlc.differential.runners.c import Toolchain

STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")
_C, _CPP = ("-std=c99", *STRICT), ("-x", "c++", "-std=c++11", *STRICT)
_SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

TOOLCHAINS = {
    "cc": Toolchain(),
    "gcc": Toolchain("gcc", (*_C, "-O2")),
    "clang": Toolchain("clang", (*_C, "-O2")),
    "g++": Toolchain("g++", (*_CPP, "-O2")),
    "gcc-sanitized": Toolchain("gcc", (*_C, *_SANITIZED)),
    "clang-sanitized": Toolchain("clang", (*_C, *_SANITIZED)),
    "g++-sanitized": Toolchain("g++", (*_CPP, *_SANITIZED)),
    "gcc-fast-math": Toolchain("gcc", (*_C, "-O3", "-ffast-math")),
    "clang-fast-math": Toolchain("clang", (*_C, "-O3", "-ffast-math")),
    "arm-fast-math": Toolchain(
        "arm-linux-gnueabihf-gcc", (*_C, "-Ofast", "-static"), "qemu-arm"
    ),
    "arm": Toolchain("arm-linux-gnueabihf-gcc", (*_C, "-O2", "-static"), "qemu-arm"),
}
