"""Gathers the programs in one folder, where each finds the others."""

def _impl(ctx):
    copies = []
    for program in ctx.files.srcs:
        copy = ctx.actions.declare_file("bin/" + program.basename)

        # Not a symlink: a program looks for the others beside its real path.
        ctx.actions.run_shell(
            command = 'ln -L "$1" "$2" 2>/dev/null || cp "$1" "$2"',
            arguments = [program.path, copy.path],
            inputs = [program],
            outputs = [copy],
            execution_requirements = {"no-cache": "", "no-sandbox": ""},
            mnemonic = "Gather",
        )
        copies.append(copy)
    return [DefaultInfo(files = depset(copies), runfiles = ctx.runfiles(copies))]

gather = rule(implementation = _impl, attrs = {"srcs": attr.label_list()})
