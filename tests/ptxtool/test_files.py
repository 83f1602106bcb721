"""fmt, and what can go wrong with files and streams."""

import os
import resource
import shutil
import signal
import subprocess

from scripts import EXAMPLE, HEADER, PTXTOOL, ToolTest, main

UNTIDY = EXAMPLE.read_text()
# Large enough to be mapped, and a whole number of pages, so that nothing follows its last byte.
LARGE = (HEADER + ".entry k() {" + "ret;" * 60_000).ljust(4096 * 64 - 1) + "}"


class Format(ToolTest):
    def setUp(self):
        super().setUp()
        self.path = self.write("k.ptx", UNTIDY)
        self.tidy = self.tool("fmt", "k.ptx").stdout

    def assert_untouched(self, text=UNTIDY):
        self.assertEqual(self.path.read_text(), text)
        self.assertEqual(os.listdir(self.folder), ["k.ptx"])

    def test_check_names_the_first_line_that_would_change(self):
        self.write("k.ptx", self.tidy.replace(".target ", ".target  "))
        self.assertEqual(
            self.tool("fmt", "--check", "k.ptx", status=1).stdout, "k.ptx:3: not formatted\n"
        )
        for text, status in [(self.tidy, 0), (self.tidy + "\n", 1), (self.tidy[:-1], 1)]:
            self.tool("fmt", "--check", "-", input=text, status=status)

    def test_compact_drops_comments(self):
        self.assertIn("//", self.tidy)
        self.assertNotIn("//", self.tool("fmt", "--compact", "k.ptx").stdout)

    def test_in_place_keeps_the_mode_and_the_symlink(self):
        self.path.chmod(0o640)
        (self.folder / "link.ptx").symlink_to("k.ptx")
        self.tool("fmt", "-i", "link.ptx")
        self.assertTrue((self.folder / "link.ptx").is_symlink())
        self.assertEqual(self.path.read_text(), self.tidy)
        self.assertEqual(self.path.stat().st_mode & 0o777, 0o640)

    def test_in_place_does_not_rewrite_a_formatted_file(self):
        before = self.write("k.ptx", self.tidy).stat()
        self.tool("fmt", "-i", "k.ptx")
        self.assertEqual(self.path.stat().st_ino, before.st_ino)

    def test_in_place_leaves_a_file_with_a_syntax_error(self):
        self.write("k.ptx", UNTIDY + ")")
        self.assertIn("error", self.tool("fmt", "-i", "k.ptx", status=1).stderr)
        self.assert_untouched(UNTIDY + ")")

    def test_in_place_leaves_the_file_when_the_new_one_does_not_fit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        done = self.tool("fmt", "-i", "k.ptx", preexec_fn=limit, status=2)
        self.assertIn("cannot replace k.ptx: File too large; it is unchanged", done.stderr)
        self.assert_untouched()

    def stopped_while_writing(self):
        """A run of fmt -i that is stopped while its temporary file exists."""
        text = HEADER + ".entry k() {" + "ret;" * 1_000_000 + "}"
        for _ in range(20):
            self.write("k.ptx", text)
            running = subprocess.Popen([PTXTOOL, "fmt", "-i", self.path], stderr=subprocess.PIPE)
            self.addCleanup(running.communicate)
            while running.poll() is None and len(os.listdir(self.folder)) == 1:
                pass
            running.send_signal(signal.SIGSTOP)
            if running.returncode is None:
                os.waitid(os.P_PID, running.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if any(path.stat().st_size < len(text) for path in self.folder.glob(".ptxtool*")):
                return running, text
            running.send_signal(signal.SIGCONT)
            running.wait()
        self.skipTest("fmt always finished before it could be stopped")

    def test_in_place_keeps_a_save_made_meanwhile(self):
        running, text = self.stopped_while_writing()
        saved = text.replace(" k(", " j(")
        self.write("k.ptx", saved)
        running.send_signal(signal.SIGCONT)
        self.assertIn(b"saved again", running.stderr.read())
        self.assertEqual(running.wait(), 2)
        self.assert_untouched(saved)

    def test_in_place_leaves_no_temporary_file_when_terminated(self):
        running, _ = self.stopped_while_writing()
        running.terminate()
        running.send_signal(signal.SIGCONT)
        self.assertEqual(running.wait(), -signal.SIGTERM)
        self.assertEqual(os.listdir(self.folder), ["k.ptx"])
        self.tool("check", "k.ptx")


class Streams(ToolTest):
    def test_a_large_file_reads_the_same_from_a_path_and_a_pipe(self):
        self.write("large.ptx", LARGE)
        piped = self.tool("fmt", "-", input=LARGE).stdout
        self.assertEqual(piped.count("ret;"), 60_000)
        self.assertEqual(self.tool("fmt", "large.ptx").stdout, piped)

    def test_what_cannot_be_read_is_named_and_the_rest_goes_on(self):
        (self.folder / "loop").symlink_to("loop")
        for name, cause in [
            (".", "Is a directory"),
            ("gone", "No such file"),
            ("loop", "Too many"),
        ]:
            done = self.tool("fmt", name, EXAMPLE, status=2)
            self.assertIn(f"cannot read {name}: {cause}", done.stderr)
            self.assertIn(".entry scale", done.stdout)

    def test_every_verb_escapes_a_name(self):
        name = "a\x1b[2J\n.ptx"
        commands = ["check", "lint --summary", "fmt --check", "ls", "requires", "cfg", "bindgen"]
        for text in (None, UNTIDY + " ", UNTIDY + ")"):
            if text:
                self.write(name, text)
            runs = [[*command.split(), name] for command in commands]
            runs += [["extract", name, "gone"], ["cfg", name, "gone"], [name]]
            done = [self.tool(*words, status=(0, 1, 2)) for words in runs]
            output = "".join(each.stdout + each.stderr for each in done)
            self.assertNotIn("\x1b", output)
            self.assertIn("a<U+001B>[2J<U+000A>.ptx", output)

    def test_files_without_permission(self):
        # Root may do anything, so it hands a copy of the tool to an ordinary user.
        user = 65534 if os.geteuid() == 0 else None
        tool = shutil.copy(PTXTOOL, self.folder)
        self.folder.chmod(0o777)
        for mode, command in [(0o000, ["check"]), (0o444, ["fmt", "-i"])]:
            path = self.write(f"{mode}.ptx", UNTIDY)
            path.chmod(mode)
            done = self.command(tool, *command, path.name, user=user, status=2)
            self.assertIn(f"{path.name}: Permission denied", done.stderr)

    def test_a_full_disk(self):
        self.write("large.ptx", LARGE)
        for command in (["fmt", EXAMPLE], ["fmt", "large.ptx"], ["ls", EXAMPLE], ["--help"]):
            with open("/dev/full", "w") as full:
                done = self.tool(*command, stdout=full, status=2)
            self.assertEqual(
                done.stderr, "ptxtool: cannot write to standard output: No space left on device\n"
            )

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertIn("Broken pipe", self.tool("fmt", EXAMPLE, stdout=writer, status=2).stderr)


main()
