import pytest
from command_support import Project, fill
from places import fake_repository


@pytest.fixture
def project(tmp_path):
    folder = tmp_path.resolve() / "shop"
    fake_repository(folder)
    return Project(folder)


@pytest.fixture
def filled(project):
    with project.connect() as db:
        fill(db)
    return project
