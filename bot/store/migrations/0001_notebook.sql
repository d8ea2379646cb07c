-- AUTOINCREMENT, so that a pinned button can never reach a later dataset with a reused id.
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server INTEGER NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    columns TEXT NOT NULL,
    creator INTEGER,
    last_row INTEGER NOT NULL DEFAULT 0,
    deleted REAL
);
CREATE UNIQUE INDEX live_dataset_names ON datasets (server, key) WHERE deleted IS NULL;
CREATE INDEX datasets_by_server ON datasets (server);

CREATE TABLE samples (
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    number INTEGER NOT NULL,
    cells TEXT NOT NULL,
    author INTEGER,
    added REAL NOT NULL,
    removed REAL,
    removed_by_author INTEGER,
    PRIMARY KEY (dataset, number)
) WITHOUT ROWID;
CREATE INDEX samples_by_author ON samples (author);
CREATE INDEX removed_samples ON samples (removed) WHERE removed IS NOT NULL;

CREATE TABLE formulas (
    server INTEGER NOT NULL,
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    author INTEGER,
    PRIMARY KEY (server, key)
);

CREATE TABLE progress (
    member INTEGER PRIMARY KEY,
    lesson TEXT NOT NULL
);
