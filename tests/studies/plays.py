"""A play in the form of Tiny Shakespeare."""

from tests.samples import typed_by


def write_play(folder, speakers, lines):
    speeches = (f"{name}:\n" + "\n".join(typed_by(name, lines)) + "\n" for name in speakers)
    (folder / "input.txt").write_text("\n".join(speeches), "utf-8")
    return folder
