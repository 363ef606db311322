import pytest
from command_support import Project, fill


@pytest.fixture
def project(tmp_path):
    folder = tmp_path.resolve() / "shop"
    (folder / ".git").mkdir(parents=True)
    return Project(folder)


@pytest.fixture
def filled(project):
    with project.connect() as db:
        fill(db)
    return project
