"""The extension in each program that people load it into."""

import json
import shutil
import subprocess
import sys

import pytest
from support import BUILD, EXTENSION, connect

LESSON = "Return the parse error instead of unwrapping it"
STORE = f"""
    SELECT reflect_init();
    INSERT INTO lessons(task, critique, lesson, outcome)
    VALUES ('parse user date input', 'It panicked on bad input', '{LESSON}', 'failure');
"""
RECALL = "SELECT lesson FROM reflect_recall('implement date parser')"

NODE_SCRIPT = """
    const [extension, path, statements, query] = process.argv.slice(1);
    const db = new (require("better-sqlite3"))(path);
    db.loadExtension(extension);
    db.exec(statements);
    console.log(JSON.stringify(db.prepare(query).pluck().all()));
"""


def in_python(path, statements, query):
    db = connect(path)
    db.executescript(statements)
    found = [row[0] for row in db.execute(query)]
    db.close()
    return found


def in_shell(path, statements, query):
    script = f'.load "{EXTENSION}"\n.output /dev/null\n{statements}\n.output\n{query};\n'
    return subprocess.check_output(["sqlite3", "-bail", path], input=script, text=True).splitlines()


def in_node(path, statements, query):
    command = ["node", "--input-type=commonjs", "-e", NODE_SCRIPT, EXTENSION, path]
    return json.loads(subprocess.check_output([*command, statements, query], cwd=BUILD / "node"))


# Node maps memory where ASan wants its shadow.
HOSTS = [in_python, in_shell, pytest.param(in_node, marks=pytest.mark.unsanitized)]


@pytest.mark.parametrize("reader", HOSTS)
@pytest.mark.parametrize("writer", HOSTS)
def test_what_one_host_stores_another_recalls(writer, reader, tmp_path):
    path = tmp_path / "lessons.db"
    assert writer(path, STORE, RECALL) == [LESSON]
    assert reader(path, "", RECALL) == [LESSON]


@pytest.mark.parametrize("host", HOSTS)
def test_parsing_needs_no_schema(host):
    query = "SELECT code FROM parse_output('tsc', 'a.ts(1,7): error TS2304: Cannot find name.', 2)"
    assert host(":memory:", "", query) == ["TS2304"]


@pytest.mark.plain_build
@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF file")
class TestLinking:
    def symbols(self, which):
        listing = ["nm", "--dynamic", which, "--format=just-symbols", EXTENSION]
        return {name.split("@")[0] for name in subprocess.check_output(listing, text=True).split()}

    def test_only_the_entry_point_is_exported(self):
        assert self.symbols("--defined-only") == {"sqlite3_reflect_init", "sqlite3_extension_init"}

    def test_sqlite_is_reached_only_through_the_host(self):
        assert [name for name in self.symbols("--undefined-only") if "sqlite3" in name] == []

    def test_nothing_is_imported_that_ends_a_process_or_starts_one(self):
        banned = "exit _exit abort __assert_fail fork vfork system popen execve execvp posix_spawn"
        assert self.symbols("--undefined-only") & {*banned.split(), "posix_spawnp"} == set()


def test_it_loads_under_any_file_name(tmp_path):
    renamed = shutil.copy(EXTENSION, tmp_path / f"memory-linux-x86_64{EXTENSION.suffix}")
    command = [
        "sqlite3",
        "-bail",
        ":memory:",
        f'.load "{renamed}"',
        "SELECT reflect_confidence(2, 0)",
    ]
    assert subprocess.check_output(command, text=True) == "0.75\n"
