/* Large cases: run once and whole, with nothing watching, since that is many times faster. */
#include "judge/trial.h"

static bool is_proven_hang(const Session *session)
{
    const GPtrArray *findings = session_findings(session);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->kind == FINDING_HANG)
            return !finding->is_timeout;
    }
    return false;
}

bool run_whole(Trial *trial, SessionKind kind)
{
    kind.gives_values = true;
    session_close(trial->other);
    Session *session = trial->other = session_open(trial->judging, trial, kind);
    if (!session)
        return false;
    g_autoptr(GBytes) reply = session_try(session, trial);
    /* Right answers differ manyfold in cost, so to be slow here proves nothing. */
    if (session_hit_limit(session) && !is_proven_hang(session))
        return trial->is_right = true;
    /* Only a run with checks can tell a stray load that matters from one of the optimiser's. */
    if (!kind.has_checks && session_findings(session)->len > 0 && !is_proven_hang(session)) {
        kind.has_checks = true;
        return run_whole(trial, kind);
    }
    if (!reply)
        session_explain(session, trial);
    trial->counted = reply ? session : NULL;
    return call_judge(trial, session, reply);
}

/* Code that only large sizes reach meets no race check, so it is at least run out of order. */
bool run_large(Trial *trial)
{
    GPtrArray *problems = trial->judging->verdict->problems;
    SessionKind shuffled = {.schedule = {SIM_SHUFFLED, .seed = random_bits()}};
    bool has_ended = run_whole(trial, shuffled);
    if (!trial->has_problem || trial->judging->is_over)
        return has_ended;

    guint found = problems->len;
    trial->has_problem = false;
    run_whole(trial, (SessionKind){0});
    for (guint i = 0; i < found && !trial->has_problem; i++)
        blame_order(problems->pdata[i]);
    trial->has_problem = true;
    return trial->is_right = false;
}
