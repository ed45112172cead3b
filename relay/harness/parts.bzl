"""Builds one agent's folder. Each part implements an interface of one module of the relay."""

load("//third_party/toolchain:defs.bzl", "yoke_fuzzer", "yoke_library", "yoke_test")

# A part's files start with its name. It may use its module's target, and the parts above it.
PARTS = {
    "manifest": "//relay/harness:manifest",
    "probe": "//relay/heartbeat:harness_api",
    "transcript": "//relay/capture:harness_api",
    "worker": "//relay/launcher:harness_api",
    "hooks": "//relay/hooks:harness_api",
    "conversation": "//relay/conversation:harness_api",
    "guard": "//relay/guard:harness_api",
    "readiness": "//relay/hooks:readiness",
}

def harness_parts(name = "harness"):
    """Declares a library for each part, with its tests and fuzzers.

    Args:
      name: unused.
    """
    earlier = []
    for part, api in PARTS.items():
        srcs = native.glob([part + "*.cc"], exclude = ["*_test.cc", "*_fuzzer.cc"], allow_empty = True)
        yoke_library(
            name = part,
            srcs = srcs,
            hdrs = native.glob([part + "*.h"], allow_empty = True),
            pch = "core" if part == "manifest" else "proto",
            visibility = ["//relay/harness:__pkg__"],
            deps = earlier + [api] if srcs else [],
            alwayslink = True,
        )
        if srcs:
            earlier = earlier + [":" + part]
        for test in native.glob([part + "*_test.cc"], allow_empty = True):
            yoke_test(
                name = test.removesuffix(".cc"),
                data = native.glob(["testdata/**"], allow_empty = True),
                deps = [":" + part, "//base:testing"],
            )
        for fuzzer in native.glob([part + "*_fuzzer.cc"], allow_empty = True):
            yoke_fuzzer(name = fuzzer.removesuffix(".cc"), pch = "proto", deps = [":" + part])
