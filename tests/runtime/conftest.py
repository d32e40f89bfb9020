import pytest

from headword import Solver


@pytest.fixture(scope="module")
def solver():
    return Solver()
