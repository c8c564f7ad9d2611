"""Running the examples of a page of the manual."""

import re
import shlex

import andrey


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def command_lines(page):
    """The arguments of each `andrey` command."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("andrey ")]


def commands(page):
    """Campaigns take too long, and have tests of their own."""
    return [arguments for arguments in command_lines(page) if arguments[0] != "bench"]


def has_program(page):
    """The Python on the page of the harness is parts of adapters."""
    return blocks(page, "python") and page.name != "harness.md"


def run_program(page):
    """A page's examples are one program."""
    exec(compile("".join(blocks(page, "python")), page.name, "exec"), {})


def run_commands(page, formats_page, folder, run):
    names = ["rain", "soil", "crop", "price", "altitude", "temperature"]
    data = andrey.data.simulate("linear_gauss_er", d=len(names), n=200).data
    data.set_axis(names, axis=1).to_csv(folder / "data.csv", index=False)
    (folder / "known.toml").write_text(blocks(formats_page, "toml")[0])
    for arguments in commands(page):
        done = run(*arguments)
        assert done.returncode == 0, (arguments, done.stderr)
        if "--out" in arguments:
            assert (folder / arguments[arguments.index("--out") + 1]).stat().st_size
