"""Checks that every public name has a sentence and a page in the reference, and that its examples are still there.

usage: reference.py SOURCE_ROOT DOXYGEN
"""

import importlib
import pathlib
import shutil
import sys
import tempfile

from cases import finish, verdict

# Ways to declare a name, each of which Doxygen must see through: its header, and a line of its comment.
SAMPLES = {
    "cubex::lang::erf": ("ir/ops.hpp", "/** The error function. */"),
    "cubex::lang::plane_count": ("lang/positions.hpp", "/// The number of planes in a cube."),
    "cubex::linear::Complex::im": ("linear/types.hpp", "///< The imaginary part."),
    "cubex::tiles::Forms::all": ("ir/meanings/tiles.hpp", "///< Every form."),
}


def main(root, doxygen):
    sys.path.insert(0, str(root / "docs" / "site"))
    contents, names, topics = (importlib.import_module(module) for module in ("contents", "names", "topics"))

    def bare(public):
        return {one.full for one in names.with_members(public) if not one.forms[0].comment}

    public = names.read(root, doxygen)
    print(len(public), "public names, and", len(list(names.with_members(public))), "with their members")
    verdict("every public name has a sentence", sorted(bare(public)), [])
    verdict("every public name has a topic", [one.full for one in public if topics.place(one) is None], [])
    known = {one.full for one in public}
    lost = [name for name in contents.EXAMPLES if name not in known or topics.example(root, name) is None]
    verdict("every example shows its name", lost, [])

    with tempfile.TemporaryDirectory() as folder:
        headers = shutil.copytree(root / "include/cubex", pathlib.Path(folder, "include/cubex"))
        for header, comment in SAMPLES.values():
            (headers / header).write_text((headers / header).read_text().replace(comment, ""))
        noticed = bare(names.read(pathlib.Path(folder), doxygen)) - bare(public)
    verdict("a name that loses its comment is noticed", sorted(noticed), sorted(SAMPLES))
    finish()


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2])
