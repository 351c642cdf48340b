-- A sweep's journal in format 1, which every release must open. Never edit this file.
PRAGMA user_version = 1;
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE settings (identity TEXT PRIMARY KEY, seconds REAL, metrics TEXT, numbers BLOB);
INSERT INTO facts VALUES
    ('scenario', '{"runs": 2, "game": {"kind": "assignment", "robots": 2, "tasks": 2}}'),
    ('changes', '{}'),
    ('costly', '{"metrics": [], "effort": 0.0}'),
    ('files', '{}'),
    ('build', '"0123456789abcdef"'),
    ('axes', '{"seed": [7]}');
INSERT INTO settings VALUES
    ('{"seed": 7}', 0.001, '["reward"]', X'000000000000e03f000000000000f87f');
