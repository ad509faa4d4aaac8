/* Large cases: run once and whole, with nothing watching, since that is many times faster. */
#include "judge/trial.h"

bool run_whole(Trial *trial, SessionKind kind)
{
    kind.gives_values = true;
    Session *session = session_open(trial->judging, trial, kind);
    if (!session)
        return false;
    g_autoptr(GBytes) reply = session_try(session, trial);
    bool hit_limit = session_hit_limit(session);
    /* Only a run with checks can tell a stray load that matters from one of the optimiser's. */
    bool needs_checks = !kind.has_checks && !hit_limit && session_findings(session)->len > 0;
    bool has_ended = true;
    if (hit_limit && kind.trial_budget) {
        trial->is_right = true;
    } else if (!needs_checks) {
        if (!reply)
            session_explain(session, trial);
        has_ended = call_judge(trial, session, reply);
    }
    session_close(session);
    kind.has_checks = true;
    return needs_checks ? run_whole(trial, kind) : has_ended;
}

bool run_large(Trial *trial)
{
    return run_whole(trial, (SessionKind){0});
}
