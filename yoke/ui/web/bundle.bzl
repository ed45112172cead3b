"""Bundles the page with the pinned esbuild."""

load("@yoke_prefixes//:paths.bzl", "PREFIX")

def _impl(ctx):
    outputs = [ctx.actions.declare_file("workbench" + suffix) for suffix in [".js", ".css"]]
    modules = PREFIX["web"] + "/node_modules"
    ctx.actions.run(
        executable = modules + "/@esbuild/linux-x64/bin/esbuild",
        arguments = [
            ctx.file.main.path,
            "--outfile=" + outputs[0].path,
            "--bundle",
            "--minify",
            "--format=esm",
            "--target=es2023",
            "--jsx=automatic",
            "--jsx-import-source=preact",
            "--tsconfig-raw={}",
            "--preserve-symlinks",
            "--log-level=warning",
        ],
        env = {"NODE_PATH": modules},
        inputs = ctx.files.srcs,
        outputs = outputs,
        mnemonic = "Bundle",
    )
    return [DefaultInfo(files = depset(outputs))]

bundle = rule(
    implementation = _impl,
    attrs = {
        "main": attr.label(allow_single_file = True),
        "srcs": attr.label_list(allow_files = True),
    },
)
