"""pytest's fixture for HiveQL. It stands outside the package so that other tests need not load the engine."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    import jaldi


@pytest.fixture
def hive(tmp_path_factory: pytest.TempPathFactory) -> Iterator["jaldi.Connection"]:
    """A connection to an empty warehouse of this test's own."""
    import jaldi

    with jaldi.connect(tmp_path_factory.mktemp("warehouse")) as connection:
        yield connection
