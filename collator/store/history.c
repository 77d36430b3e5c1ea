#include "collator/store/history.h"

static const char list_runs[] =
    "SELECT run, campaign, substr(replace(started, 'T', ' '), 1, 19) AS started,"
    " (SELECT count(*) FROM stored_arm a JOIN stored_run s ON s.id = a.run_id"
    "  WHERE s.run = r.run) AS arms,"
    " (SELECT count(*) FROM stored_cell c JOIN stored_run s ON s.id = c.run_id"
    "  WHERE s.run = r.run) AS cells,"
    " launches,"
    " CASE WHEN status = 1 THEN 'failed' WHEN status = 3 THEN 'incomplete'"
    "  WHEN NOT paired THEN 'imported' ELSE 'passed' END AS outcome"
    " FROM runs r WHERE ?1 IS NULL OR campaign = ?1 ORDER BY r.started, run";

/* The ratio is the one measured within that run. Medians of different runs are never divided. */
static const char follow_metric[] =
    "SELECT m.campaign, m.cell, m.arm, substr(replace(m.started, 'T', ' '), 1, 19) AS started,"
    " m.git_commit, m.reps, m.median, m.least, m.most, c.baseline, c.ratio, c.verdict"
    " FROM medians m"
    " JOIN stored_run r ON r.run = m.run"
    " LEFT JOIN stored_comparison c"
    "  ON c.run_id = r.id AND c.cell = m.cell AND c.arm = m.arm AND c.metric = m.metric"
    " WHERE m.metric = ?2 AND (?1 IS NULL OR m.campaign = ?1) AND (?3 IS NULL OR m.cell = ?3)"
    "  AND (?4 IS NULL OR m.arm = ?4)"
    " ORDER BY m.campaign, m.cell, m.arm, m.started, m.run";

struct query history_query(const char *const filter[HISTORY_KEYS])
{
    bool following = filter[HISTORY_METRIC] != NULL;
    return (struct query){.sql = following ? follow_metric : list_runs,
                          .parameters = filter,
                          .parameter_count = following ? HISTORY_KEYS : 1,
                          .seconds = QUERY_DEFAULT_SECONDS};
}
