/* `evenarm-engine run`. Every step is collective, so that all ranks fail together. */
#include "engine/cli/result.h"
#include "engine/cli/session.h"
#include "engine/problem/parameters.h"

#include <stdlib.h>
#include <string.h>

static bool run_operations(struct session *session, struct error *error)
{
    const bool *wanted = session->request->operations;
    const struct problem *problem = session->problem;
    double value = 0;
    if ((wanted[OPERATION_PROPAGATE] && !job_propagate(session->job, &value, error)) ||
        (wanted[OPERATION_BUILD_GRAPH] && !job_build_graph(session->job, error)) ||
        (wanted[OPERATION_ENERGY] && !job_energy(session->job, problem->parameters, &value, error)))
        return false;
    if (!wanted[OPERATION_GRADIENT])
        return true;
    if (!job_gradient(session->job, problem->parameters, &value, session->gradient, error))
        return false;
    problem_fold_gradient(problem, session->gradient);
    json_t *gradient = result_reals(session->gradient, problem_input_count(problem));
    return ranks_agree(session->ranks, result_set(session->result, "gradient", gradient, error),
                       error);
}

static bool run(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct request request = {.error = error};
    if (!command_parse(ranks, &request_argp, argc, argv, &request, error))
        return false;
    request_complete(&request);
    struct session session = {.ranks = ranks, .request = &request};
    bool ok = true;
    if (ranks->rank == 0) {
        session.problem = request_load(&request, error);
        ok = session.problem && result_check_paths(&request, error) &&
             problem_set_inputs(session.problem, NULL, error);
    }
    ok = ranks_agree(ranks, ok, error) && ranks_share_problem(ranks, &session.problem, error);
    if (ok) {
        session.result = result_create(&request, session.problem, error);
        session.gradient = calloc(session.problem->parameter_count + 1, sizeof(double));
        ok = ranks_agree(ranks, (session.result && session.gradient) || error_no_memory(error),
                         error);
    }
    if (ok)
        session.job = job_create(session.problem, &request.job, ranks->communicator, error);
    ok = session.job && run_operations(&session, error) &&
         job_describe(session.job, json_object_get(session.result, "config"),
                      json_object_get(session.result, "metrics"), error);
    if (ok && ranks->rank == 0 && !(request.json_path && strcmp(request.json_path, "-") == 0))
        result_print(session.result, session.problem);
    ok = ok && ranks_agree(ranks, ranks->rank != 0 || result_write(&request, session.result, error),
                           error);
    job_destroy(session.job);
    json_decref(session.result);
    free(session.gradient);
    problem_destroy(session.problem);
    return ok;
}

const struct command command_run = {"run", "Compute a value, its gradient, a sweep or a ladder",
                                    true, run};
