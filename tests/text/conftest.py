import pytest

from harkje.text.material import Material
from harkje.text.normalise import normalise

# Model-written sentences.
TEXTS = {
    "fy": """Wy hawwe juster oer de nije dyk praat.
        De wethâlder hat it plan net lêzen.
        It is goed dat de ried hjoed by inoar komt.
        Wy wolle mear huzen yn it doarp bouwe.
        Dat kostet in soad jild en wy hawwe it net.
        Ik tink dat de minsken it net wolle.
        De ried hat twa of trije jier oer it plan praat.
        Hjoed is it wurd oan de foarsitter fan de ried.""",
    "nl": """Wij hebben gisteren over de nieuwe weg gepraat.
        De wethouder heeft het bestemmingsplan niet gelezen.
        Het is goed dat de raad vandaag bij elkaar komt.
        Wij willen meer huizen in het dorp bouwen.
        Dat kost veel geld en wij hebben het niet.
        Ik denk dat de mensen het bestemmingsplan niet willen.
        De raad heeft twee of drie jaar over het plan gepraat.
        Vandaag is het woord aan de voorzitter van de raad.""",
    "en": """We talked about the new road yesterday.
        The council has not read the plan.
        We want more houses and we have no money.
        I think that the people have not read it.""",
}


@pytest.fixture
def materials():
    def of(*languages):
        return {code: Material([normalise(line, code) for line in TEXTS[code].splitlines()]) for code in languages}

    return of


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


@pytest.fixture
def texts(write):
    return {language: write(f"{language}.txt", f"{text}\n" * 9) for language, text in TEXTS.items()}
