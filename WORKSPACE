workspace(name = "yoke")

load("//third_party:repositories.bzl", "yoke_dependencies")

yoke_dependencies()

load("@yoke_prefixes//:setup.bzl", "yoke_toolchain")

yoke_toolchain()
