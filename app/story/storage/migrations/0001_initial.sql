-- AUTOINCREMENT never reuses the id of a deleted story, which a feed reader may still request.
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL,
    query TEXT NOT NULL,
    method TEXT NOT NULL,
    detail INTEGER NOT NULL,
    created REAL NOT NULL,
    seen INTEGER NOT NULL DEFAULT 0,
    edition INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE articles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    fingerprint BLOB NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    turn INTEGER,
    late INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL,
    added REAL NOT NULL,
    title TEXT, source TEXT, published TEXT, url TEXT,
    text TEXT NOT NULL,
    UNIQUE (story, fingerprint)
);
CREATE INDEX articles_by_state ON articles (story, state, time, id, origin);
CREATE INDEX articles_by_id ON articles (story, id, state, origin);
CREATE INDEX articles_by_turn ON articles (story, turn);
CREATE TABLE updates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    fingerprint BLOB NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    text TEXT NOT NULL,
    lang TEXT NOT NULL,
    reason TEXT NOT NULL,
    original TEXT,
    told REAL NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    UNIQUE (story, fingerprint)
);
CREATE INDEX updates_by_story ON updates (story, withdrawn);
CREATE INDEX updates_by_article ON updates (article, withdrawn);
CREATE TABLE reports (
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    subject TEXT NOT NULL, value REAL NOT NULL, qualifier TEXT NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    prominent INTEGER NOT NULL, revision INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX reports_by_article ON reports (article);
CREATE TABLE struck_counts (
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    subject TEXT NOT NULL, value REAL NOT NULL,
    last_article INTEGER NOT NULL,
    PRIMARY KEY (story, subject, value)
) WITHOUT ROWID;
CREATE TABLE feeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    url TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    title TEXT, etag TEXT, modified TEXT, error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    malformed INTEGER NOT NULL DEFAULT 0,
    ttl REAL NOT NULL DEFAULT 0,
    checked REAL,
    due REAL NOT NULL DEFAULT 0,
    retry_after REAL NOT NULL DEFAULT 0,
    UNIQUE (story, url)
);
CREATE TABLE entries (
    feed INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    fingerprint BLOB NOT NULL,
    PRIMARY KEY (feed, fingerprint)
) WITHOUT ROWID;
