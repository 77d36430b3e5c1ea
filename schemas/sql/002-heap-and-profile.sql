-- Version 2: the heap ledger and the profile.

-- One row for each launch that attempted a ledger. `gap` says why it has no figures.
CREATE TABLE stored_heap (
    launch_id INTEGER PRIMARY KEY REFERENCES stored_launch,
    gap TEXT
);

CREATE TABLE stored_heap_site (
    launch_id INTEGER NOT NULL REFERENCES stored_launch,
    ordinal INTEGER NOT NULL,
    function TEXT,
    file TEXT,
    line INTEGER,
    object TEXT,
    object_offset INTEGER,
    callers TEXT,
    in_mpi INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    total_bytes INTEGER NOT NULL,
    most_bytes INTEGER NOT NULL,
    total_most_bytes INTEGER NOT NULL,
    PRIMARY KEY (launch_id, ordinal)
) WITHOUT ROWID;

ALTER TABLE stored_rank ADD COLUMN heap_peak_bytes INTEGER;

DROP VIEW ranks;
CREATE VIEW ranks AS
SELECT l.launch, l.run, l.campaign, l.cell, l.arm, l.rep, l.standing, k.rank, k.host, k.requested,
       k.affinity, k.wall_seconds, k.user_seconds, k.system_seconds, k.peak_rss_bytes,
       k.heap_peak_bytes
FROM stored_rank k
JOIN launches l ON l.launch = k.launch_id;

CREATE VIEW heap_sites AS
SELECT l.launch, l.run, l.campaign, l.cell, l.arm, l.rep, s.function, s.file, s.line, s.object,
       s.object_offset, s.callers, s.in_mpi, s.bytes, s.total_bytes, s.most_bytes,
       s.total_most_bytes
FROM stored_heap_site s
JOIN launches l ON l.launch = s.launch_id
WHERE l.standing = 'counted';

-- `document` is the record's member "profile", as JSON.
CREATE TABLE stored_profile (
    launch_id INTEGER PRIMARY KEY REFERENCES stored_launch,
    document TEXT NOT NULL
);
