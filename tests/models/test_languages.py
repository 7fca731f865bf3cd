import pandas as pd

from starlint.core.models.languages import encoder_for
from starlint.core.settings import ENCODER, MULTILINGUAL_ENCODER

ENGLISH = "The kettle stopped working after a week and nobody answered my messages."
FRENCH = "La bouilloire ne marche plus après une semaine et personne ne me répond."
GERMAN = "Der Wasserkocher ist wunderbar, ich bin sehr zufrieden und empfehle ihn weiter."
THAI = "กาต้มน้ำเสียหลังจากใช้ได้หนึ่งสัปดาห์ และไม่มีใครตอบข้อความของฉันเลย"


def test_the_multilingual_encoder_is_for_files_that_need_it():
    assert encoder_for(pd.Series([ENGLISH] * 30 + [FRENCH])) == ENCODER
    assert encoder_for(pd.Series([ENGLISH] * 3 + [FRENCH])) == MULTILINGUAL_ENCODER
