import pytest

from tests.sql.engines import engine_for


@pytest.fixture
def engine(request):
    return engine_for(request.param)
