"""Writes a small made-up TREC Temporal Summarization directory."""

import lzma

START = 1_400_000_000
HOUR = 3600

# Hours from the start, text, and the nuggets that the sentence matches.
STREAM = [
    (0, "A ferry sank off Port Alder on Monday , killing 12 people .", ["sank", "dead"]),
    (0, "Subscribe to our newsletter for more stories like this one .", []),
    (6, "The Port Alder ferry was carrying 240 passengers when it sank .", ["aboard"]),
    (7, "A ferry sank off Port Alder on Monday , killing 12 people .", ["sank", "dead"]),
    (12, "Police arrested the captain of the sunken ferry in Port Alder .", ["arrest"]),
    (13, "The town band will play in the park on Sunday afternoon .", []),
]
NUGGETS = {"sank": 3, "dead": 3, "aboard": 2, "arrest": 1, "withdrawn": -1}


def get_document_id(row):
    return f"{START + STREAM[row][0] * HOUR}-{row:032x}"


def write_trec_directory(directory, *, topics=(1,), judged=True, compressed=False):
    directory.mkdir(exist_ok=True)
    events = "".join(f"<event><id>{t}</id><query>port alder ferry </query></event>" for t in topics)
    (directory / "topics.xml").write_text(f"<events>{events}</events>")
    tables = {"updates_sampled": [], "nuggets": [], "matches": []}
    for topic in (f"TS14.{number}" for number in topics):
        tables["nuggets"] += [
            (topic, n, START, importance, 0, "four words of fact") for n, importance in NUGGETS.items()
        ]
        for row, (_, text, nuggets) in enumerate(STREAM):
            name = f"{get_document_id(row)}-0"
            original = f"{get_document_id(0)}-0" if row == 3 else "NULL"
            tables["updates_sampled"].append((topic, name, get_document_id(row), 0, 0, original, text))
            tables["matches"] += [(topic, name, nugget, 0, 12, 0) for nugget in nuggets if row != 3]
    for name in tables if judged else ["updates_sampled"]:
        content = "".join("\t".join(map(str, row)) + "\n" for row in [("query_id",), *tables[name]]).encode()
        path = directory / (f"{name}.tsv.xz" if compressed else f"{name}.tsv")
        path.write_bytes(lzma.compress(content) if compressed else content)
    return directory
