-- Stories as format 1 stores them. Never change this file: every later release must open it.
PRAGMA auto_vacuum = FULL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "articles" VALUES(1,1,X'66CC9893F2857C955D64FA713E45E3DD','USER','read',1,0,1767600000.0,1767628800.0,NULL,'Harbour Post','2026-01-05T08:00:00+00:00',NULL,'At least 12 people were killed when a ferry sank off Varnholm on Monday morning. The ferry was carrying lorries and passengers to the mainland in a gale.');
INSERT INTO "articles" VALUES(2,1,X'5EE723304D962FB64C080FE087E9E686','FEED','read',2,0,1767625200.0,1767628800.0,NULL,'Harbour Post','2026-01-05T15:00:00+00:00',NULL,'The death toll from the sinking of the Varnholm ferry has risen to 19, the coastguard said. Helicopters searched the sound until dark and will fly again at dawn.');
INSERT INTO "articles" VALUES(3,1,X'D80BAD89016792903D540177F0A06832','FEED','off_topic',NULL,0,1767628800.0,1767628800.0,NULL,'Harbour Post',NULL,NULL,'The national bank left its interest rate unchanged. Economists had expected a cut.');
INSERT INTO "articles" VALUES(4,2,X'66CC9893F2857C955D64FA713E45E3DD','USER','read',1,0,1767600000.0,1767628800.0,NULL,'Harbour Post','2026-01-05T08:00:00+00:00',NULL,'At least 12 people were killed when a ferry sank off Varnholm on Monday morning. The ferry was carrying lorries and passengers to the mainland in a gale.');
CREATE TABLE entries (
    feed INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    fingerprint BLOB NOT NULL,
    PRIMARY KEY (feed, fingerprint)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(1,X'2A889A5C61790FEF1668ACF4ADD69CE0');
INSERT INTO "entries" VALUES(1,X'48EFF9ADC9F2EF5716FAEFA016D8B8A5');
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
INSERT INTO "feeds" VALUES(1,1,'https://harbour-post.invalid/feed',0,'Harbour Post','"936fd9bd0ce68903c60ba4e47612c73e5099147026819dca802b68b6dc775377"','Mon, 05 Jan 2026 08:00:00 GMT',NULL,0,0,0.0,1767628800.0,32503680000.0,0.0);
CREATE TABLE reports (
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    subject TEXT NOT NULL, value REAL NOT NULL, qualifier TEXT NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    prominent INTEGER NOT NULL, revision INTEGER NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO "reports" VALUES(1,'dead',12.0,'at_least',0,80,1,0,'At least 12 people were killed when a ferry sank off Varnholm on Monday morning.');
INSERT INTO "reports" VALUES(2,'dead',19.0,'exact',0,91,1,0,'The death toll from the sinking of the Varnholm ferry has risen to 19, the coastguard said.');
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
INSERT INTO "stories" VALUES(1,'8648a64f-bd60-44e5-ab04-8e96b4c75308','Varnholm ferry sinking','perex',3,1767628800.0,1,1);
INSERT INTO "stories" VALUES(2,'413a38ab-d70a-4731-8776-8592a876721d','Varnholm ferry rescue','thesis',3,1767628800.0,0,0);
CREATE TABLE struck_counts (
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    subject TEXT NOT NULL, value REAL NOT NULL,
    last_article INTEGER NOT NULL,
    PRIMARY KEY (story, subject, value)
) WITHOUT ROWID;
INSERT INTO "struck_counts" VALUES(1,'injured',5.0,3);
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
INSERT INTO "updates" VALUES(1,1,1,X'9A0B5435508C9260E2DF6A031F04BE62',0,80,'At least 12 people were killed when a ferry sank off Varnholm on Monday morning.','en','figure',NULL,1767628800.0,0);
INSERT INTO "updates" VALUES(2,1,2,X'E41E6DF9FBED0EB7F4F5E0AABE9AC6E2',0,91,'The death toll from the sinking of the Varnholm ferry has risen to 19, the coastguard said.','en','figure',NULL,1767628800.0,0);
INSERT INTO "updates" VALUES(3,2,4,X'9A0B5435508C9260E2DF6A031F04BE62',0,80,'A ferry sank off Varnholm, and at least 12 people were killed.','en','new','At least 12 people were killed when a ferry sank off Varnholm on Monday morning.',1767628800.0,0);
CREATE INDEX articles_by_state ON articles (story, state, time, id, origin);
CREATE INDEX articles_by_id ON articles (story, id, state, origin);
CREATE INDEX articles_by_turn ON articles (story, turn);
CREATE INDEX updates_by_story ON updates (story, withdrawn);
CREATE INDEX updates_by_article ON updates (article, withdrawn);
CREATE INDEX reports_by_article ON reports (article);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('stories',2);
INSERT INTO "sqlite_sequence" VALUES('articles',4);
INSERT INTO "sqlite_sequence" VALUES('updates',3);
INSERT INTO "sqlite_sequence" VALUES('feeds',1);
COMMIT;
