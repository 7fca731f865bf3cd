import pandas as pd
import pytest

from starlint.core.models.languages import sampled_languages, with_encoder
from starlint.core.settings import ENCODER, LARGE_ENCODER, MULTILINGUAL_ENCODER, Settings

ENGLISH = "The kettle stopped working after a week and nobody answered my messages."
FRENCH = "La bouilloire ne marche plus après une semaine et personne ne me répond."
GERMAN = "Der Wasserkocher ist wunderbar, ich bin sehr zufrieden und empfehle ihn weiter."
THAI = "กาต้มน้ำเสียหลังจากใช้ได้หนึ่งสัปดาห์ และไม่มีใครตอบข้อความของฉันเลย"


@pytest.mark.parametrize(
    ("settings", "english", "encoder"),
    [
        (Settings(), 30, ENCODER),
        (Settings(), 3, MULTILINGUAL_ENCODER),
        (Settings("thorough"), 30, LARGE_ENCODER),
        (Settings("thorough"), 3, MULTILINGUAL_ENCODER),
        (Settings("thorough", ENCODER), 3, ENCODER),
    ],
)
def test_the_encoder_goes_by_language_and_effort_unless_one_is_named(settings, english, encoder):
    languages = sampled_languages(pd.Series([ENGLISH] * english + [FRENCH]))
    assert with_encoder(settings, lambda: languages).model == encoder
