import pytest


@pytest.fixture
def shop(make_audit):
    """Six reviews, of which the second and the fourth are suspects."""
    return make_audit(
        [
            (5, "Lovely lamp", 0.9),
            (5, "It broke at once", -0.9),
            (1, "Useless", -0.9),
            (1, "Best thing I ever bought", 0.95),
            (4, "Fine", 0.5),
            (4, " fine ", 0.5),
        ]
    )
