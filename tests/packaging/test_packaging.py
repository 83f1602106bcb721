"""Each way to embed libptx, from outside the checkout. It tests what is committed.

It builds the library three times, so it is not part of `make test`: run `make test-packaging`.
"""

import re
import shutil
import tempfile
from pathlib import Path

from scripts import EXAMPLE, FAULTY, ROOT, STRICT, ToolTest, main, run

CONSUMER = Path(__file__).parent / "consumer"
COMPILERS = [("gcc", "g++"), ("clang", "clang++")]
QUICK = ["-Dbuildtype=plain"]
WORK = tempfile.TemporaryDirectory()
TARBALL = Path(WORK.name, "libptx")
PREFIX = Path(WORK.name, "moved")


def must(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def setUpModule():
    """Installs from a tarball, then moves the installation and deletes its build."""
    work = Path(WORK.name)
    must("git", "clone", "-q", ROOT.as_uri(), work / "clone")
    must("meson", "setup", work / "dist", work / "clone", "-Dtests=disabled")
    must("meson", "dist", "-C", work / "dist", "--no-tests", "--formats", "gztar")
    (archive,) = work.glob("dist/meson-dist/*.tar.gz")
    TARBALL.mkdir()
    must("tar", "-xf", archive, "-C", TARBALL, "--strip-components=1")
    options = [f"--prefix={work}/installed", "--libdir=lib", "-Dtests=disabled", *QUICK]
    must("meson", "setup", work / "build", TARBALL, *options)
    must("meson", "install", "-C", work / "build")
    (work / "installed").rename(PREFIX)
    shutil.rmtree(work / "build")


def tearDownModule():
    WORK.cleanup()


class Packaging(ToolTest):
    def assert_works(self, *programs):
        for program in programs:
            done = self.command(self.folder / program, env={"LD_LIBRARY_PATH": f"{PREFIX}/lib"})
            self.assertEqual(done.stdout, "consumed\n")

    def test_pkg_config_static_and_shared(self):
        query = ["pkg-config", "--define-prefix", "--cflags", "--libs", "libptx"]
        search = {"PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig"}
        shared = self.command(*query, env=search).stdout.split()
        static = self.command(*query, "--static", env=search).stdout.split()
        static[static.index("-lptx")] = "-l:libptx.a"
        for c, cpp in COMPILERS:
            for command in (
                [c, "-std=c11", CONSUMER / "main.c", *static],
                [c, "-std=c11", CONSUMER / "main.c", *shared],
                [cpp, "-std=c++11", CONSUMER / "main.cpp", *static],
            ):
                with self.subTest(command):
                    self.command(*command, *STRICT, "-pedantic", "-o", "program")
                    self.assert_works("program")

    def test_cmake(self):
        for c, cpp in COMPILERS:
            with self.subTest(c):
                search = f"-DCMAKE_PREFIX_PATH={PREFIX}"
                self.command("cmake", "-S", CONSUMER, "-B", c, search, env={"CC": c, "CXX": cpp})
                self.command("cmake", "--build", c)
                self.assert_works(f"{c}/from_c", f"{c}/from_cpp")

    def test_cmake_versions_and_components(self):
        wishes = {
            "1.0...<2": 0,
            "0.5...1.99": 0,
            "0.1...<1.0": 1,
            "2": 1,
            "COMPONENTS static": 0,
            "COMPONENTS gpu": 1,
        }
        for number, (wish, status) in enumerate(wishes.items()):
            lines = ["cmake_minimum_required(VERSION 3.19)", "project(p NONE)"]
            self.write(
                "CMakeLists.txt", "\n".join([*lines, f"find_package(libptx {wish} REQUIRED)"])
            )
            found_in = next(PREFIX.rglob("libptx*onfig.cmake")).parent
            self.command("cmake", "-B", number, f"-Dlibptx_DIR={found_in}", status=status)

    def build_as_subproject(self, c, cpp):
        options = ["--force-fallback-for=libptx", *QUICK]
        self.command("meson", "setup", "build", *options, env={"CC": c, "CXX": cpp})
        self.command("ninja", "-C", "build", "from_c", "from_cpp")
        self.assert_works("build/from_c", "build/from_cpp")

    def test_subproject_from_the_tarball_with_gcc(self):
        shutil.copytree(CONSUMER, self.folder, dirs_exist_ok=True)
        shutil.copytree(TARBALL, self.folder / "subprojects/libptx")
        self.build_as_subproject("gcc", "g++")

    def test_subproject_from_a_git_url_with_clang(self):
        shutil.copytree(CONSUMER, self.folder, dirs_exist_ok=True)
        (self.folder / "subprojects").mkdir()
        self.write(
            "subprojects/libptx.wrap", f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = head\n"
        )
        self.build_as_subproject("clang", "clang++")

    def test_each_header_stands_alone_and_needs_only_libc(self):
        headers = sorted(PREFIX.glob("include/ptx/*"))
        self.assertIn("enums.h", [header.name for header in headers])
        for header in headers:
            self.assertEqual(header.suffix, ".h")
            self.assertNotIn("uthash", header.read_text())
        for compiler, language in [("gcc", "c"), ("clang++", "c++")]:
            flags = ["-fsyntax-only", "-Wno-unused-function", f"-I{PREFIX}/include", "-x", language]
            self.command(compiler, *STRICT, *flags, *headers)

    def defined(self, *arguments):
        listing = self.command("nm", "--defined-only", "--extern-only", "-P", *arguments).stdout
        return {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}

    def test_the_archive_keeps_to_its_prefix(self):
        names = self.defined(PREFIX / "lib/libptx.a")
        self.assertIn("ptx_read", names)
        self.assertEqual([name for name in names if not re.match("ptxi?_", name)], [])

    def test_the_shared_library_exports_just_what_is_declared(self):
        text = "".join(header.read_text() for header in PREFIX.glob("include/ptx/*.h"))
        declared = set(re.findall(r"^PTX_API [^(;]*?(\w+)\(", text, re.M))
        self.assertEqual(self.defined("-D", PREFIX / "lib/libptx.so"), declared)
        dynamic = self.command("readelf", "-d", PREFIX / "lib/libptx.so").stdout
        self.assertIn("[libptx.so.1]", dynamic)
        self.assertNotIn("cuda", dynamic)

    def test_exec_finds_the_installed_stand_in(self):
        tool = PREFIX / "bin/ptxtool"
        done = self.command(tool, "exec", "--", tool, "load", EXAMPLE)
        self.assertIn("libptx CPU device", done.stdout)

    def test_the_tool_its_man_page_and_the_hooks(self):
        self.assertIn(".TH PTXTOOL 1", (PREFIX / "share/man/man1/ptxtool.1").read_text())
        check, fmt = re.findall(r"entry: (.*)", (TARBALL / ".pre-commit-hooks.yaml").read_text())
        faulty = shutil.copy(FAULTY, self.folder)
        untidy = shutil.copy(EXAMPLE, self.folder)
        path = {"PATH": f"{PREFIX}/bin"}
        self.command(*check.split(), faulty, env=path, status=1)
        self.command(*fmt.split(), untidy, env=path)
        self.command("ptxtool", "fmt", "--check", untidy, env=path)


main()
