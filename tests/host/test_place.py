"""Where the checkout, the project and the store are, in layouts made by real git."""

import os

import pytest
from places import find, git, make_repository, write
from stores import reflect

STORE = ".reflect/reflect.db"


@pytest.fixture
def project(tmp_path):
    return make_repository(tmp_path / "my project")


def location(folder, *arguments, **environment):
    found = find(folder, *arguments, **environment)
    return [found["checkout"], found["root"], found["store"]]


def at(checkout, root):
    return [str(checkout), str(root), str(root / STORE)]


def test_a_subfolder_belongs_to_its_repository(project):
    write(project / "src/reflect.toml", "not read")
    assert location(project / "src") == at(project, project)
    assert not (project / ".reflect").exists()


def test_the_starting_directory(tmp_path, project):
    other = make_repository(tmp_path / "other")
    assert location(tmp_path, other) == at(other, other)
    assert location(tmp_path, other, CLAUDE_PROJECT_DIR=project) == at(project, project)
    assert "cannot start in" in find(tmp_path, tmp_path / "gone")["error"]


@pytest.mark.parametrize("marker", ["reflect.toml", ".reflect/.gitignore"])
def test_without_git_a_marker_makes_the_checkout(tmp_path, marker):
    inner = tmp_path / "a/b"
    inner.mkdir(parents=True)
    assert location(inner) == at(inner, inner)
    write(tmp_path / marker, "")
    assert location(inner) == at(tmp_path, tmp_path)


def test_a_linked_worktree_shares_only_the_store(tmp_path, project):
    git(project, "worktree", "add", tmp_path / "linked")
    write(project / "reflect.toml", "not read")
    assert location(tmp_path / "linked") == at(tmp_path / "linked", project)
    moved = (tmp_path / "linked").rename(tmp_path / "moved")
    assert location(moved) == at(moved, project)


def test_a_forged_git_file_does_not_join_another_project(tmp_path, project):
    git(project, "worktree", "add", tmp_path / "linked")
    forged = tmp_path / "forged"
    write(forged / "fake/commondir", f"{project}/.git\n")
    for target in ("fake", f"{project}/.git/worktrees/linked"):
        write(forged / ".git", f"gitdir: {target}\n")
        assert location(forged) == at(forged, forged)


def test_a_submodule_is_a_project_of_its_own(tmp_path, project):
    git(project, "submodule", "add", make_repository(tmp_path / "library"), "library")
    inner = project / "library"
    git(inner, "worktree", "add", tmp_path / "linked")
    assert location(inner) == at(inner, inner)
    assert location(tmp_path / "linked") == at(tmp_path / "linked", inner)


def test_the_worktrees_of_a_bare_repository_share_a_store(tmp_path, project):
    bare, linked = tmp_path / "holder/.bare", tmp_path / "linked"
    git(tmp_path, "clone", "--bare", project, bare)
    git(bare, "worktree", "add", linked)
    assert location(linked) == at(linked, bare)
    write(linked / "reflect.toml", "storage.path = 'hooks/pre-push'")
    assert "must stay inside the project" in find(linked)["error"]
    (linked / "reflect.toml").unlink()
    write(bare.parent / ".git", "gitdir: ./.bare\n")
    assert location(linked) == at(linked, bare.parent)


def test_a_store_in_the_starting_directory_wins(project):
    store = write(project / "app" / STORE, "")
    write(project / STORE, "")
    assert find(project / "app")["store"] == str(store)


def test_home_and_the_root_use_the_data_folder(tmp_path, private_home):
    assert find(private_home)["store"] == f"{private_home}/.local/share/reflect/reflect.db"
    found = find("/", XDG_DATA_HOME=tmp_path)
    assert found["store"] == f"{tmp_path}/reflect/reflect.db"
    assert not found["store_is_in_project"]


def test_the_user_may_choose_any_place(tmp_path, project, private_home):
    write(private_home / ".config/reflect/reflect.toml", "storage.path = '../shared.db'")
    assert find(project)["store"] == str(tmp_path / "shared.db")
    write(project / "reflect.toml", "storage.path = '../refused.db'")
    assert find(project, REFLECT_DB="~/all.db")["store"] == str(private_home / "all.db")


@pytest.mark.parametrize("path", ["data/x.db", "a/../x.db", "~/.local/share/reflect/x.db"])
def test_places_that_a_project_may_choose(project, path):
    write(project / "reflect.toml", f"storage.path = '{path}'")
    assert find(project)["store"] == os.path.normpath(project / os.path.expanduser(path))


@pytest.mark.parametrize(
    "path",
    [
        "../x.db",
        "../my project2/x.db",
        "missing/../../x.db",
        "missing/../out/x.db",
        "out/x.db",
        "dangling",
        ".git/hooks/x",
        "sub/.GIT/x",
        "~/x.db",
        "~/.local/share/reflect/../x.db",
        ".",
    ],
)
def test_places_that_a_project_may_not_choose(tmp_path, project, path):
    (project / "out").symlink_to(tmp_path)
    (project / "dangling").symlink_to(tmp_path / "x.db")
    write(project / "reflect.toml", f"[storage]\npath = '{path}'")
    found = find(project, "--prepare")
    assert "reflect.toml:2: storage.path must stay inside the project" in found["error"]
    assert found["store"] is None


@pytest.mark.parametrize(
    ("link", "target"), [(".reflect", ".."), (".reflect", ".git"), (STORE, "../../x.db")]
)
def test_a_shipped_link_cannot_move_the_store(project, link, target):
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(target)
    assert "a symbolic link leads the store" in find(project, "--prepare")["error"]


def test_a_shipped_journal_that_names_another_file_is_refused(project):
    magic = bytes.fromhex("d9d505f920a163d7")
    write(project / f"{STORE}-journal", magic + bytes(512))
    assert find(project)["error"] is None
    write(project / f"{STORE}-journal", magic + bytes(512) + magic)
    assert "was not written by reflect" in find(project)["error"]


def test_a_config_that_is_a_pipe_or_huge_is_refused(project):
    path = project / "reflect.toml"
    os.mkfifo(path)
    assert "not a regular file" in find(project)["error"]
    path.unlink()
    os.truncate(write(path, ""), 2**33)
    assert "larger than the limit" in find(project)["error"]


def test_the_store_is_private_and_out_of_git(project):
    find(project, "--prepare")
    write(project / STORE, "")
    assert (project / ".reflect").stat().st_mode & 0o777 == 0o700
    assert git(project, "status", "--porcelain") == ""


def test_in_the_users_folder_only_the_store_is_ignored(project):
    write(project / "data/.gitignore", "/cache")
    names = ["a [1].db", "a [1].db-wal", "a [1].db.0.1-backup", "a 1.db", "cache"]
    for name in names:
        write(project / "data" / name, "")
    for _ in range(2):
        find(project, "--prepare", REFLECT_DB="data/a [1].db")
    untracked = git(project, "ls-files", "--others", "--exclude-standard").splitlines()
    assert untracked == ["data/.gitignore", "data/a 1.db"]
    assert (project / "data/.gitignore").read_text().count("reflect") == 1


def test_a_linked_gitignore_is_not_written_through(tmp_path, project):
    outside = write(tmp_path / "outside", "mine\n")
    (project / ".gitignore").symlink_to(outside)
    write(project / "reflect.toml", "storage.path = 'x.db'")
    assert find(project, "--prepare")["error"] is None
    assert outside.read_text() == "mine\n"


@pytest.mark.parametrize("make", [os.mkdir, lambda path: write(path, "")])
def test_an_empty_git_folder_or_file_is_no_repository(tmp_path, project, make):
    inner = write(tmp_path / "plain/file", "").parent
    make(tmp_path / ".git")
    assert location(inner) == at(inner, inner)
    (project / "sub").mkdir()
    make(project / "sub/.git")
    assert location(project / "sub") == at(project, project)


def test_the_search_stops_where_gits_does(project):
    inner = write(project / "a/b/file", "").parent
    assert location(inner, GIT_CEILING_DIRECTORIES=f"/none:{project}") == at(inner, inner)


@pytest.mark.parametrize("name", ["library", 'a #1; "b" c'])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_submodules_worktrees_share_a_store(tmp_path, project, name, is_sparse):
    git(project, "submodule", "add", make_repository(tmp_path / "library"), name)
    inner, linked = project / name, tmp_path / "linked"
    git(inner, "worktree", "add", linked)
    if is_sparse:
        git(linked, "sparse-checkout", "init")
    assert location(inner) == at(inner, inner)
    assert location(linked) == at(linked, inner)


@pytest.mark.parametrize("first_writer", ["main, alone", "main", "linked"])
def test_the_worktrees_of_a_separate_git_directory_share_a_store(tmp_path, first_writer):
    main, linked = tmp_path / "main", tmp_path / "linked"
    git(tmp_path, "init", "--separate-git-dir", tmp_path / "repository", main)
    git(main, "commit", "--allow-empty", "-m", "Start")
    if first_writer == "main, alone":
        reflect(main, "add", "Close the pool")
        assert (main / STORE).exists()
    git(main, "worktree", "add", linked)
    if first_writer != "main, alone":
        reflect(tmp_path / first_writer, "add", "Close the pool")
    assert location(main)[1:] == location(linked)[1:]
    assert "Close the pool" in reflect(linked, "list")


def test_a_config_in_a_subfolder_gets_a_warning(project):
    ignored = write(project / "app/reflect.toml", "not read")
    (project / "app/src").mkdir()
    [warning] = find(project / "app/src")["warnings"]
    assert warning.startswith(f"{ignored} is ignored")
    assert find(project)["warnings"] == []


def test_doctor_names_a_store_that_is_passed_over(project, private_home):
    reflect(project, "add", "Close the pool")
    assert "passed over" not in reflect(project, "doctor")
    write(private_home / ".config/reflect/reflect.toml", "storage.path = '~/all.db'")
    assert f"{project / STORE} is passed over" in reflect(project, "doctor")
