"""The library's own structure, as docs/architecture.md states it."""

import re

from scripts import BUILD, ROOT, ToolTest, main

SOURCE = ROOT / "src"


def allowed_includes():
    """For each folder of src, those that the manual's table lets it include."""
    table = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"(?m)^\| `src/(\w+)/` \|.*\|(.*)\|$", table)
    allowed = {}
    for folder, listed in rows:
        direct = re.findall(r"\w+", listed)
        allowed[folder] = {folder}.union(*(allowed[name] for name in direct))
    return allowed


class Layers(ToolTest):
    def test_includes_point_one_way(self):
        allowed = allowed_includes()
        for path in SOURCE.glob("*/**/*.[ch]"):
            included = set(re.findall(r'(?m)^#include "(\w+)/', path.read_text()))
            self.assertLessEqual(included, allowed[path.relative_to(SOURCE).parts[0]], path)

    def test_no_internal_name_is_defined_twice(self):
        """Or all the internal headers would not compile together."""
        headers = "".join(f'#include "{path}"\n' for path in sorted(SOURCE.glob("**/*.h")))
        source = self.write("all.c", headers + "int main(void) { return 0; }\n")
        self.compile(
            source, "-std=c11", "-D_POSIX_C_SOURCE=200809L", f"-I{SOURCE}", f"-I{BUILD}/src"
        )


if __name__ == "__main__":
    main()
