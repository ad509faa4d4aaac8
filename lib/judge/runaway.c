/* The run with every check. An endless loop that cannot be proven so ends only with the budget,
 * which under those checks would take a minute. So a call that goes on unusually long is first
 * tried optimised and unobserved: what passes the budget there would hang in any case. */
#include "judge/trial.h"

/* In warp instructions. No reference solution comes near. */
enum { USUAL_CALL = 4000000, USUAL_PER_ELEMENT = 100 };

static const SessionKind checking = {"debug", .has_checks = true, .finds_races = true};

static uint64_t usual_cost(const Trial *trial)
{
    uint64_t cost = USUAL_CALL;
    for (guint i = 0; i < trial->buffers->len; i++)
        cost += USUAL_PER_ELEMENT * ((const Buffer *)trial->buffers->pdata[i])->count;
    return cost;
}

/* If it does, this complains: of what the checks had found so far, and then of the hang. */
static bool hangs_unobserved(Trial *trial, Session *checked)
{
    Judging *judging = trial->judging;
    Session *session = session_open(judging, trial, (SessionKind){0});
    if (!session)
        return true;
    g_autoptr(GBytes) reply = session_try(session, trial);
    bool hangs = !reply && device_end(session->device).how == DEVICE_HUNG;
    if (hangs) {
        uint32_t allowed = trial->allowed_findings;
        trial->allowed_findings |= 1U << FINDING_HANG;
        session_report_findings(checked, trial);
        trial->allowed_findings = allowed;
        session_explain(session, trial);
    }
    session_close(session);
    return hangs;
}

bool run_checked(Trial *trial)
{
    Judging *judging = trial->judging;
    /* An inspector is owed the end of every run whose beginning it has seen. */
    if (judging->is_slow || judging->options->inspector.began)
        return call_simulate(trial, &judging->debug, checking);
    if (!judging->debug && !(judging->debug = session_open(judging, trial, checking)))
        return false;

    Session *session = judging->debug;
    Sim *sim = device_sim(session->device);
    uint64_t budget = session_budget(session), usual = sim_budget_used(sim) + usual_cost(trial);
    sim_set_instruction_budget(sim, MIN(usual, budget));
    g_autoptr(GBytes) reply = session_try(session, trial);
    bool is_unusual = !reply && usual < budget && sim_budget_used(sim) >= usual;
    if (is_unusual && !hangs_unobserved(trial, session)) {
        judging->is_slow = true;
        g_clear_pointer(&judging->debug, session_close);
        return run_checked(trial);
    }
    if (!reply && !is_unusual)
        session_explain(session, trial);
    return call_conclude(trial, &judging->debug, reply);
}
