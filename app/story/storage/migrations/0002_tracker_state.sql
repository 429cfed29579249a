-- `fingerprint` is app.story.tracking.fingerprints.compute_fingerprint, which now tells signs and currencies
-- apart. The rows of `entries` cannot be recomputed, and are matched by their prefix.
UPDATE articles SET fingerprint = fingerprint(text);
UPDATE OR IGNORE updates SET fingerprint = fingerprint(coalesce(original, text));

-- What the limits have skipped.
ALTER TABLE stories ADD COLUMN skipped_entries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stories ADD COLUMN pruned_articles INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stories ADD COLUMN skipped_pages INTEGER NOT NULL DEFAULT 0;

-- Format 1 does not say which excluded articles were once accepted, so none of them may be pruned.
ALTER TABLE articles ADD COLUMN was_accepted INTEGER NOT NULL DEFAULT 0;
UPDATE articles SET was_accepted = 1;
CREATE INDEX articles_prunable ON articles (story, time)
    WHERE state = 'off_topic' AND origin = 'FEED' AND was_accepted = 0;

-- A date without a time of day follows noon, and that day's other articles.
UPDATE articles SET time = min(added, max(time + 43200, (
    SELECT max(other.time) + 1 FROM articles other
    WHERE other.story = articles.story AND other.time < articles.time + 86400 AND other.id <= articles.id
))) WHERE published NOT LIKE '%T%';

-- When to request again the page of a feed entry that is stored with its teaser only.
ALTER TABLE articles ADD COLUMN page_due REAL;
ALTER TABLE articles ADD COLUMN page_failures INTEGER NOT NULL DEFAULT 0;
CREATE INDEX articles_by_page_due ON articles (story, page_due) WHERE page_due IS NOT NULL;
CREATE TABLE rate_limited_hosts (
    fingerprint BLOB PRIMARY KEY,
    recorded REAL NOT NULL,
    retry_after REAL NOT NULL
) WITHOUT ROWID;

ALTER TABLE feeds ADD COLUMN error_code TEXT;
ALTER TABLE feeds ADD COLUMN error_params TEXT NOT NULL DEFAULT '{}';
-- The clock's time when `due` was last set.
ALTER TABLE feeds ADD COLUMN scheduled REAL NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0;
UPDATE feeds SET scheduled = coalesce(checked, 0);
CREATE INDEX feeds_by_url ON feeds (url);

-- A struck-out count now stays out. One that a later article reported again had come back, so only the
-- reports that were struck out go.
DELETE FROM reports WHERE EXISTS (
    SELECT 1 FROM struck_counts s JOIN articles a ON a.story = s.story
    WHERE a.id = reports.article AND (s.subject, s.value) = (reports.subject, reports.value)
    AND a.id <= s.last_article AND EXISTS (
        SELECT 1 FROM articles later JOIN reports r ON r.article = later.id
        WHERE later.story = s.story AND later.id > s.last_article AND (r.subject, r.value) = (s.subject, s.value)
    )
);
DELETE FROM struck_counts WHERE EXISTS (
    SELECT 1 FROM articles a JOIN reports r ON r.article = a.id
    WHERE a.story = struck_counts.story AND a.id > last_article
    AND (r.subject, r.value) = (struck_counts.subject, struck_counts.value)
);
ALTER TABLE struck_counts DROP COLUMN last_article;
CREATE TABLE entered_counts (
    story INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    subject TEXT NOT NULL, value REAL NOT NULL,
    time REAL NOT NULL,
    entered REAL NOT NULL,
    PRIMARY KEY (story, subject, value)
) WITHOUT ROWID;

-- `counts` lists the [subject, value] pairs that an update presents as current. `withdrawn` is now 2 while
-- one of them is struck out.
ALTER TABLE updates ADD COLUMN counts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE updates ADD COLUMN is_outcome INTEGER NOT NULL DEFAULT 0;
ALTER TABLE updates ADD COLUMN contradicted_by INTEGER REFERENCES updates ON DELETE SET NULL;
CREATE INDEX updates_by_contradiction ON updates (contradicted_by) WHERE contradicted_by IS NOT NULL;
UPDATE updates SET counts = (
    SELECT json_group_array(json_array(subject, value)) FROM reports r
    WHERE (r.article, r.start) = (updates.article, updates.start)
);
UPDATE updates SET withdrawn = 2 WHERE withdrawn = 0 AND EXISTS (
    SELECT 1 FROM reports r JOIN struck_counts s USING (subject, value)
    WHERE (r.article, r.start, s.story) = (updates.article, updates.start, updates.story)
);

-- `fields` holds a TollReport. `start`, `end` and `text` are those of its sentence.
ALTER TABLE reports ADD COLUMN fields TEXT NOT NULL DEFAULT '{}';
UPDATE reports SET fields = json_object(
    'subject', subject, 'role', iif(revision, 'correction', 'total'), 'value', value, 'qualifier', qualifier,
    'sentence_index', 0, 'start', 0, 'end', 0, 'is_prominent', json(iif(prominent, 'true', 'false'))
);
ALTER TABLE reports DROP COLUMN subject;
ALTER TABLE reports DROP COLUMN value;
ALTER TABLE reports DROP COLUMN qualifier;
ALTER TABLE reports DROP COLUMN prominent;
ALTER TABLE reports DROP COLUMN revision;

-- The sentences of other articles that report an update's fact.
CREATE TABLE repeats (
    update_id INTEGER NOT NULL REFERENCES updates ON DELETE CASCADE,
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    start INTEGER NOT NULL, end INTEGER NOT NULL,
    text TEXT NOT NULL,
    lang TEXT NOT NULL,
    PRIMARY KEY (update_id, article)
);
CREATE INDEX repeats_by_article ON repeats (article);

-- The tracker's state. All three tables can be recomputed from the articles and updates.
CREATE TABLE tracker_states (
    story INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE,
    version TEXT NOT NULL,
    time REAL NOT NULL,
    state BLOB NOT NULL
);
CREATE TABLE article_profiles (
    id INTEGER PRIMARY KEY,
    article INTEGER NOT NULL UNIQUE REFERENCES articles ON DELETE CASCADE,
    story INTEGER NOT NULL,
    fingerprint BLOB NOT NULL,
    vector BLOB NOT NULL,
    term_keys TEXT NOT NULL
);
CREATE INDEX article_profiles_by_story ON article_profiles (story, id, fingerprint);
CREATE TABLE update_records (
    update_id INTEGER PRIMARY KEY REFERENCES updates ON DELETE CASCADE,
    time REAL NOT NULL,
    terms BLOB NOT NULL,
    vector BLOB NOT NULL
);
