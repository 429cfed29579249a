"""Made-up articles, and a shortcut to their summary."""

from functools import cache

from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from runner.inline_engine import InlineEngine

BRIDGE = """\
The Karsten Bridge will close for eight months after inspectors found cracks in its main cables, the \
city of Dolvik said on Monday. About 40,000 cars cross the bridge every day. Mayor Ilse Randow called \
the closure painful but unavoidable. She added that repairs to the cables would cost 12 million euros.

“We looked at every other option. None of them was safe,” said chief engineer Petr Almer. Drivers will \
be sent through the harbour tunnel, where tolls will be lifted. Extra ferries will sail every ten \
minutes in the rush hour. Shop owners on the north bank fear losing a third of their trade. The bridge \
opened in 1968 and was last repaired twenty years ago. A colony of cormorants nests under its southern \
pier."""

BRIDGE_CS = """\
Karstenský most se na osm měsíců uzavře, protože inspektoři našli trhliny v jeho hlavních lanech, \
oznámilo v pondělí město Dolvik. Po mostě denně přejede asi 40 000 aut. Starostka Ilse Randowová \
označila uzavírku za bolestivou, ale nevyhnutelnou. Podle ní budou opravy lan stát 12 milionů eur.

„Zvážili jsme všechny ostatní možnosti. Žádná nebyla bezpečná,“ řekl hlavní inženýr Petr Almer. Řidiči \
pojedou přístavním tunelem, kde se přestane platit mýto. Ve špičce vyplují posilové trajekty každých \
deset minut. Návrh objížďky předložil radní Karel Havel. Stavbu v roce 1968 navrhli projektanti z Prahy."""


@cache
def _get_summarizer(model):
    return Summarizer(InlineEngine())


def summarize_texts(*texts, model="fast", **options):
    articles = [{"text": text} if isinstance(text, str) else text for text in texts]
    return _get_summarizer(model).summarize(SummaryRequest(articles=articles, model=model, **options))


def get_lines(response):
    return response["summary"].split("\n")


def find_reference(response, fragment):
    sentence = next(s for s in response["sentences"] if fragment in s["text"])
    return {"article": sentence["article"], "start": sentence["start"]}
