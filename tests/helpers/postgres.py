"""A PostgreSQL server of one's own, which listens only on a socket in its folder."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ACCESS = "local all admin trust\nlocal replication admin trust\nlocal all all scram-sha-256\n"


class Postgres:
    """The role `admin` needs no password. The server refuses root, which runs it as nobody."""

    def __init__(self, primary: "Postgres | None" = None, durable: bool = False) -> None:
        found = subprocess.check_output(["pg_config", "--bindir"], text=True)
        self.programs = Path(found.strip())
        self.user = "nobody" if os.geteuid() == 0 else None
        # A socket's path must be short, and a test's own folder is closed to other users.
        self.folder = Path(tempfile.mkdtemp(prefix="reflect-pg-", dir="/tmp"))
        self.data = self.folder / "data"
        self.durable = durable
        self.process: subprocess.Popen[bytes] | None = None
        if self.user:
            shutil.chown(self.folder, self.user)
        if primary:
            source = primary.url()
            self.run("pg_basebackup", "-d", source, "-D", self.data, "-R", "-N", "-c", "fast")
        else:
            self.run("initdb", "-D", self.data, "-U", "admin", "-E", "UTF8", "--locale=C", "-N")
            (self.data / "pg_hba.conf").write_text(ACCESS)
        self.start()

    def run(self, program: str, *words: str | Path) -> str:
        command = [self.programs / program, *words]
        done = subprocess.run(
            command, user=self.user, cwd=self.folder, env={}, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{program}: {done.stderr}")
        return done.stdout.strip()

    def url(self, user: str = "admin", database: str = "postgres") -> str:
        return f"postgresql://{user}@/{database}?host={self.folder}"

    def sql(self, statement: str, database: str = "postgres") -> str:
        return self.run("psql", "-XAtq", "-d", self.url(database=database), "-c", statement)

    def start(self) -> None:
        command = [f"{self.programs}/postgres", f"-D{self.data}", f"-k{self.folder}", "-h", ""]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                command if self.durable else [*command, "-F"],
                user=self.user,
                cwd=self.folder,
                env={},
                stderr=log,
            )
        while self.process.poll() is None:
            with contextlib.suppress(RuntimeError):
                self.run("pg_isready", "-d", self.url())
                return
            time.sleep(0.05)
        raise RuntimeError((self.folder / "log").read_text())

    def crash(self) -> None:
        """Ends every process of the server at once, with no checkpoint."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        self.process = None

    def promote(self) -> None:
        self.run("pg_ctl", "promote", "-D", self.data)

    def __enter__(self) -> "Postgres":
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)
