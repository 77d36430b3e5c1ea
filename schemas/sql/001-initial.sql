-- Version 1. A released migration is never edited: a change goes in the next numbered file.
-- The stored_* tables are evenarm's own; the views are what docs/database.md promises.

CREATE TABLE stored_run (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL UNIQUE,
    campaign TEXT NOT NULL,
    started TEXT NOT NULL,
    paired INTEGER NOT NULL,
    version TEXT,
    origin TEXT,
    campaign_text TEXT,
    status INTEGER,
    complete INTEGER,
    verdict TEXT
);

CREATE TABLE stored_arm (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    arm INTEGER NOT NULL,
    name TEXT NOT NULL,
    baseline INTEGER,
    null_control INTEGER NOT NULL,
    PRIMARY KEY (run_id, arm)
) WITHOUT ROWID;

CREATE TABLE stored_cell (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    cell INTEGER NOT NULL,
    name TEXT NOT NULL,
    planned INTEGER NOT NULL,
    variables TEXT NOT NULL,
    PRIMARY KEY (run_id, cell)
) WITHOUT ROWID;

CREATE TABLE stored_allocation (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    allocation TEXT NOT NULL,
    document TEXT NOT NULL,
    UNIQUE (run_id, allocation)
);

-- No row is ever deleted. A record that leaves its folder, or changes, becomes 'withdrawn'.
CREATE TABLE stored_launch (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES stored_run,
    record TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    standing TEXT NOT NULL,
    cell INTEGER NOT NULL,
    arm INTEGER NOT NULL,
    rep INTEGER NOT NULL,
    position INTEGER NOT NULL,
    allocation TEXT NOT NULL,
    started TEXT,
    status TEXT NOT NULL,
    cause TEXT,
    log TEXT,
    command TEXT,
    invocation TEXT,
    git_commit TEXT,
    identity TEXT,
    pinned INTEGER NOT NULL,
    overlap INTEGER NOT NULL,
    oversubscribed INTEGER NOT NULL,
    peak_reset INTEGER NOT NULL,
    ranks INTEGER NOT NULL,
    hosts INTEGER NOT NULL,
    config TEXT,
    warnings TEXT,
    UNIQUE (run_id, record, fingerprint)
);

CREATE TABLE stored_metric (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    metric INTEGER NOT NULL,
    name TEXT NOT NULL,
    reduction TEXT,
    PRIMARY KEY (run_id, metric)
) WITHOUT ROWID;

-- `value` has no type, so that an integer keeps all its 64 bits and a real stays a real.
CREATE TABLE stored_value (
    launch_id INTEGER NOT NULL REFERENCES stored_launch,
    metric INTEGER NOT NULL,
    value NOT NULL,
    PRIMARY KEY (launch_id, metric)
) WITHOUT ROWID;

CREATE TABLE stored_rank (
    launch_id INTEGER NOT NULL REFERENCES stored_launch,
    rank INTEGER NOT NULL,
    host TEXT,
    requested TEXT,
    affinity TEXT,
    wall_seconds REAL,
    user_seconds REAL,
    system_seconds REAL,
    peak_rss_bytes INTEGER,
    PRIMARY KEY (launch_id, rank)
) WITHOUT ROWID;

CREATE TABLE stored_file (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    arm INTEGER NOT NULL,
    identity TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    path TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    md5 TEXT,
    PRIMARY KEY (run_id, arm, identity, ordinal)
) WITHOUT ROWID;

CREATE TABLE stored_comparison (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    cell TEXT NOT NULL,
    baseline TEXT NOT NULL,
    arm TEXT NOT NULL,
    metric TEXT NOT NULL,
    pairs INTEGER NOT NULL,
    lower INTEGER NOT NULL,
    higher INTEGER NOT NULL,
    ratio REAL,
    low REAL,
    high REAL,
    test TEXT NOT NULL,
    p REAL,
    p_adjusted REAL,
    verdict TEXT NOT NULL,
    reason TEXT
);
CREATE INDEX stored_comparison_key ON stored_comparison (run_id, cell, arm, metric);

CREATE TABLE stored_assertion (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    statement TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    waiver TEXT
);

CREATE TABLE stored_finding (
    run_id INTEGER NOT NULL REFERENCES stored_run,
    kind TEXT NOT NULL,
    topic TEXT NOT NULL,
    message TEXT NOT NULL
);

CREATE VIEW runs AS
SELECT run, campaign, started, paired, status, complete,
       (SELECT count(*) FROM stored_launch WHERE run_id = r.id AND standing = 'counted') AS launches,
       version, origin, campaign_text, verdict
FROM stored_run r;

CREATE VIEW arms AS
SELECT r.run, r.campaign, a.name AS arm, b.name AS baseline, a.null_control
FROM stored_arm a
JOIN stored_run r ON r.id = a.run_id
LEFT JOIN stored_arm b ON b.run_id = a.run_id AND b.arm = a.baseline;

CREATE VIEW cells AS
SELECT r.run, r.campaign, c.name AS cell, c.planned, coalesce(o.obtained, 0) AS obtained, c.variables
FROM stored_cell c
JOIN stored_run r ON r.id = c.run_id
LEFT JOIN (SELECT run_id, cell, count(DISTINCT rep) AS obtained FROM stored_launch
           WHERE standing = 'counted' GROUP BY run_id, cell) o
       ON o.run_id = c.run_id AND o.cell = c.cell;

CREATE VIEW allocations AS
SELECT r.run, r.campaign, a.allocation,
       json_extract(a.document, '$.machine.host') AS host,
       json_extract(a.document, '$.machine.cpu') AS cpu,
       json_extract(a.document, '$.machine.kernel') AS kernel,
       a.document
FROM stored_allocation a
JOIN stored_run r ON r.id = a.run_id;

CREATE VIEW launches AS
SELECT l.id AS launch, r.run, r.campaign, c.name AS cell, a.name AS arm, l.rep, l.position,
       l.standing, l.status, l.cause, l.allocation, l.started, l.git_commit, l.identity, l.pinned,
       l.overlap, l.oversubscribed, l.peak_reset, l.ranks, l.hosts, l.command, l.config, l.warnings,
       l.record, l.log
FROM stored_launch l
JOIN stored_run r ON r.id = l.run_id
JOIN stored_cell c ON c.run_id = l.run_id AND c.cell = l.cell
JOIN stored_arm a ON a.run_id = l.run_id AND a.arm = l.arm;

CREATE VIEW measurements AS
SELECT l.id AS launch, r.run, r.campaign, c.name AS cell, a.name AS arm, l.rep, l.position,
       l.git_commit, m.name AS metric, v.value, m.reduction
FROM stored_launch l
JOIN stored_run r ON r.id = l.run_id
JOIN stored_cell c ON c.run_id = l.run_id AND c.cell = l.cell
JOIN stored_arm a ON a.run_id = l.run_id AND a.arm = l.arm
JOIN stored_metric m ON m.run_id = l.run_id
JOIN stored_value v ON v.launch_id = l.id AND v.metric = m.metric
WHERE l.standing = 'counted';

-- It keeps the lower middle row of each series. Without GROUP BY, SQLite applies a condition on the
-- metric before it sorts.
CREATE VIEW medians AS
SELECT s.run, s.campaign, r.started, s.cell, s.arm, s.metric, s.git_commit, s.reps, s.least,
       CASE WHEN s.reps % 2 = 1 OR s.value = s.next THEN s.value
            ELSE s.value / 2.0 + s.next / 2.0 END AS median,
       s.most
FROM (SELECT run, campaign, cell, arm, metric, git_commit, value,
             row_number() OVER series AS place, count(*) OVER series AS reps,
             lead(value) OVER series AS next, first_value(value) OVER series AS least,
             last_value(value) OVER series AS most
      FROM measurements
      WINDOW series AS (PARTITION BY run, campaign, cell, arm, metric ORDER BY value
                        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) s
JOIN stored_run r ON r.run = s.run
WHERE s.place = (s.reps + 1) / 2;

CREATE VIEW ranks AS
SELECT l.launch, l.run, l.campaign, l.cell, l.arm, l.rep, l.standing, k.rank, k.host, k.requested,
       k.affinity, k.wall_seconds, k.user_seconds, k.system_seconds, k.peak_rss_bytes
FROM stored_rank k
JOIN launches l ON l.launch = k.launch_id;

CREATE VIEW files AS
SELECT r.run, r.campaign, a.name AS arm, f.identity, f.path, f.sha256, f.md5
FROM stored_file f
JOIN stored_run r ON r.id = f.run_id
JOIN stored_arm a ON a.run_id = f.run_id AND a.arm = f.arm;

CREATE VIEW comparisons AS
SELECT r.run, r.campaign, c.cell, c.baseline, c.arm, c.metric, c.pairs, c.lower, c.higher, c.ratio,
       c.low, c.high, c.test, c.p, c.p_adjusted, c.verdict, c.reason
FROM stored_comparison c
JOIN stored_run r ON r.id = c.run_id;

CREATE VIEW assertions AS
SELECT r.run, r.campaign, a.name, a.kind, a.statement, a.outcome, a.detail, a.waiver
FROM stored_assertion a
JOIN stored_run r ON r.id = a.run_id;

CREATE VIEW findings AS
SELECT r.run, r.campaign, f.kind, f.topic, f.message
FROM stored_finding f
JOIN stored_run r ON r.id = f.run_id;
