import subprocess
import sys

import pytest

from app.text.language import normalize_lang
from models.common.errors import InputError
from models.nlp.language_detection import detect_language


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("cs", "Vlak nejede."),
        ("cs", "Policie hledá svědky nehody."),
        ("cs", "Vláda schválila nový zákon."),
        ("cs", "MOST BUDE OD PONDĚLÍ UZAVŘEN."),
        ("cs", "Podle starosty bude most od pondeli uzavren a ridici musi jet objizdkou."),
        ("cs", "Film The Lord of the Rings se vrátí do kin, řekl mluvčí."),
        ("sk", "Podľa starostu sa most v pondelok uzavrie a vodiči pôjdu obchádzkou."),
        ("en", "Nobody knows."),
        ("en", "STORM WARNING FOR ALL NORTHERN PORTS."),
        ("de", "Die Brücke wird am Montag gesperrt, sagte der Bürgermeister."),
        ("fr", "Le pont sera fermé lundi, selon le maire de la ville."),
        ("nl", "De brug is maandag dicht, zegt de burgemeester van de stad."),
        ("pl", "Most zostanie zamknięty w poniedziałek."),
        ("uk", "Міст закриють у понеділок, повідомив міський голова."),
        ("zh", "大桥将于周一关闭。"),
        ("en", "12 345 !!!"),
    ],
)
def test_language_is_detected(lang, text):
    assert detect_language(text) == lang


def test_menu_lines_do_not_determine_language():
    story = "Starostka řekla, že most přes řeku bude od pondělí uzavřen kvůli opravě. " * 7
    assert detect_language("Sign in to the site\nAbout the firm\n" * 60 + story) == "cs"


def test_ordinary_czech_and_english_need_no_model():
    program = (
        "import sys; from app.text.segmentation.pipeline import split_article as split;"
        "split('The mayor said that the bridge will be closed from Monday.');"
        "split('Starostka \\u0159ekla, \\u017ee most bude od pond\\u011bl\\xed zav\\u0159en.');"
        "sys.exit(bool({'py3langid', 'pysbd', 'stopwordsiso'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    ("raw_code", "code"), [("CS", "cs"), ("cs_CZ", "cs"), ("cz", "cs"), (" en-GB", "en")]
)
def test_language_code_variants_are_normalized(raw_code, code):
    assert normalize_lang(raw_code) == code


@pytest.mark.parametrize("raw_code", ["", "xx", "klingon"])
def test_unknown_language_code_is_rejected(raw_code):
    with pytest.raises(InputError) as error:
        normalize_lang(raw_code)
    assert error.value.code == "unknown_language"
