import subprocess

from support import EXTENSION

SCRIPT = """
SELECT reflect_init();
INSERT INTO lessons (id, task, critique, lesson, outcome, tags)
VALUES ('one', 'parse user date input', 'used unwrap', 'Return an error', 'failure', '["rust"]');
SELECT lesson_id, is_duplicate FROM lesson_writes WHERE write_id = 'one';
INSERT INTO votes (lesson_id, helpful) VALUES ('one', true), ('one', true);
SELECT lesson, confidence FROM reflect_recall('implement date parser', '["rust"]', 3);
DELETE FROM lessons WHERE id = 'one';
SELECT count(*) FROM reflect_recall('implement date parser');

CREATE TABLE logs (tool, text);
INSERT INTO logs VALUES ('tsc', 'a.ts(3,7): error TS2304: Cannot find name ''b''.'), ('tsc', '');
SELECT file, line, pattern_id FROM logs, parse_output(logs.tool, logs.text);
"""


def shell(path, script):
    script = f".load '{EXTENSION}'\n{script}"
    command = ["sqlite3", "-bail", path]
    return subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=True)


def test_the_whole_loop_works_in_the_shell_alone(tmp_path):
    assert shell(tmp_path / "store.db", SCRIPT).stdout.splitlines() == [
        "2",
        "one|0",
        "Return an error|0.75",
        "0",
        "a.ts|3|ts-cannot-find-name",
    ]


def test_loading_writes_nothing(tmp_path):
    assert shell(tmp_path / "store.db", "SELECT reflect_confidence(0, 0);").stdout == "0.5\n"
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) == 0
