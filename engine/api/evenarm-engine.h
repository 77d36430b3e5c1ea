/* libevenarm-engine: expectation values and gradients of quantum circuits, by Pauli or Majorana
 * propagation.
 *
 * A problem describes a circuit. An engine works on its own copy of one, alone or across the ranks
 * of a communicator. The library has no global state, never prints or exits, and never starts or
 * stops MPI. Separate handles may be used from separate threads; one handle, from one at a time.
 *
 * A function that can fail returns false or NULL and fills `error`, which may be NULL. */
#ifndef EVENARM_ENGINE_H
#define EVENARM_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A library that was built without MPI defines this in its pkg-config file and CMake target. */
#ifdef EVENARM_NO_MPI
typedef struct evenarm_no_communicator *MPI_Comm;
#define MPI_COMM_NULL ((MPI_Comm)0)
#else
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum evenarm_status {
    EVENARM_BAD_INPUT = 2,
    EVENARM_INCOMPLETE = 3, /* memory is short, or an exchange failed its check */
    EVENARM_STOPPED = 4,    /* by the engine's monitor */
};

struct evenarm_error {
    enum evenarm_status status;
    char message[2048];
};

enum evenarm_basis {
    EVENARM_PAULI,
    EVENARM_MAJORANA,
};

enum {
    EVENARM_NONE = -1, /* no parameter, or no limit */
};

struct evenarm_problem;
struct evenarm_engine;

/* `term` is text such as "X0 Z3", and lasts for the call. Once a visitor returns false it is not
 * called again. */
typedef bool evenarm_term_visitor(const char *term, double coeff, void *context);

/* Such as "0.1.0". */
const char *evenarm_version(void);

/* Problems. None of these calls MPI, and one that fails leaves the problem as it was. */

/* Both read evenarm.problem/1 and OpenQASM. Only a file can include other files. */
struct evenarm_problem *evenarm_problem_load(const char *path, struct evenarm_error *error);
struct evenarm_problem *evenarm_problem_parse(const char *text, struct evenarm_error *error);

/* No gates, no observable, no limits, and every site 0. */
struct evenarm_problem *evenarm_problem_create(enum evenarm_basis basis, int sites,
                                               struct evenarm_error *error);

struct evenarm_problem *evenarm_problem_copy(const struct evenarm_problem *problem,
                                             struct evenarm_error *error);

/* Accepts NULL. */
void evenarm_problem_destroy(struct evenarm_problem *problem);

/* Parameters are numbered from 0 as they are added. None can be added to a circuit from OpenQASM
 * that has inputs, except by evenarm_problem_append(). */
bool evenarm_problem_add_parameter(struct evenarm_problem *problem, double value,
                                   struct evenarm_error *error);

/* Appends exp(-i * angle * term / 2), for a term such as "X0 Z3" or "m0 m5". The angle is `factor`
 * times the parameter, or `factor` itself for EVENARM_NONE. */
bool evenarm_problem_add_gate(struct evenarm_problem *problem, const char *term, int parameter,
                              double factor, struct evenarm_error *error);

/* Fermionic operators are written as in OpenFermion: "2^ 0" moves a particle from site 0 to site 2.
 * A problem in the Pauli basis gets their Jordan-Wigner image. The next two take an angle as
 * evenarm_problem_add_gate() does, and may append several rotations. */

/* Appends exp(angle * (T - T^dagger)), for a product T such as "2^ 0" or "4^ 5^ 1 0". */
bool evenarm_problem_add_excitation(struct evenarm_problem *problem, const char *product,
                                    int parameter, double factor, struct evenarm_error *error);

/* Appends exp(-i * angle * generator / 2), for a Hermitian generator whose Majorana terms commute,
 * such as "0^ 0 1^ 1" or "[0^ 1] + [1^ 0]". */
bool evenarm_problem_add_fermion_gate(struct evenarm_problem *problem, const char *generator,
                                      int parameter, double factor, struct evenarm_error *error);

/* Appends noise of probability `p` on one qubit: "depolarizing", "bit_flip", "phase_flip" or
 * "amplitude_damping". */
bool evenarm_problem_add_channel(struct evenarm_problem *problem, const char *channel, int site,
                                 double p, struct evenarm_error *error);

/* Appends the gates of `circuit`, which may have fewer sites. Its parameters follow the problem's,
 * except that inputs with the same name are one parameter. */
bool evenarm_problem_append(struct evenarm_problem *problem, const struct evenarm_problem *circuit,
                            struct evenarm_error *error);

/* Makes the circuit act `steps` times, with the same parameters. */
bool evenarm_problem_repeat(struct evenarm_problem *problem, size_t steps,
                            struct evenarm_error *error);

/* Sets a site of the initial state. */
bool evenarm_problem_set_site(struct evenarm_problem *problem, int site, bool occupied,
                              struct evenarm_error *error);

/* Replaces the initial state with a list such as "0,2,8-11" or "odd", as `--state` does. */
bool evenarm_problem_set_state(struct evenarm_problem *problem, const char *sites,
                               struct evenarm_error *error);

/* Whether a site starts as 1; false for one out of range. */
bool evenarm_problem_site(const struct evenarm_problem *problem, int site);

/* Replaces the observable with a sum such as "0.5 Z0 Z1 - X2", with OpenFermion's
 * "0.5 [0^ 1] + 0.5 [1^ 0]" or "0.5j (0, 1)", or with the text of an FCIDUMP file. */
bool evenarm_problem_set_observable(struct evenarm_problem *problem, const char *sum,
                                    struct evenarm_error *error);

/* Replaces the observable with that of a file, as `--observable-file` does. */
bool evenarm_problem_load_observable(struct evenarm_problem *problem, const char *path,
                                     struct evenarm_error *error);

void evenarm_problem_clear_observable(struct evenarm_problem *problem);
bool evenarm_problem_add_observable_term(struct evenarm_problem *problem, const char *term,
                                         double coeff, struct evenarm_error *error);

/* Gives `visit` the observable's terms in their order. A term that was given twice comes twice. */
bool evenarm_problem_visit_observable(const struct evenarm_problem *problem,
                                      evenarm_term_visitor *visit, void *context,
                                      struct evenarm_error *error);

/* A negative value, such as EVENARM_NONE, removes that limit. */
void evenarm_problem_set_limits(struct evenarm_problem *problem, int max_weight, double min_coeff);

/* Both give EVENARM_NONE for no limit. */
int evenarm_problem_max_weight(const struct evenarm_problem *problem);
double evenarm_problem_min_coeff(const struct evenarm_problem *problem);

enum evenarm_basis evenarm_problem_basis(const struct evenarm_problem *problem);
int evenarm_problem_site_count(const struct evenarm_problem *problem);
size_t evenarm_problem_gate_count(const struct evenarm_problem *problem);
size_t evenarm_problem_observable_count(const struct evenarm_problem *problem);
size_t evenarm_problem_parameter_count(const struct evenarm_problem *problem);

/* NaN for an OpenQASM input, which has no value of its own, and for an index out of range. */
double evenarm_problem_parameter_value(const struct evenarm_problem *problem, size_t index);

/* An OpenQASM input's name, owned by the problem; else NULL. */
const char *evenarm_problem_parameter_name(const struct evenarm_problem *problem, size_t index);

/* Engines. All but evenarm_engine_set_progress() and evenarm_engine_warning() are collective: every
 * rank calls them with equal arguments, and gets the same result or the same error. After
 * EVENARM_INCOMPLETE an engine can only be destroyed.
 *
 * `parameters` and `gradient` hold evenarm_problem_parameter_count() values. NULL for `parameters`
 * keeps those of the call before, which at first are the problem's. */

/* With MPI_COMM_NULL the engine is this process alone, and MPI need not be started. Any other
 * communicator is duplicated, and needs MPI_THREAD_FUNNELED or more.
 *
 * `settings` is NULL, or a list such as "threads=4,partitions=8". The keys are threads, partitions,
 * layout, routing, memory_limit (such as 4GiB), checkpoints (a number, or auto), max_terms, and
 * drop_small, prune, check_symmetry and dropped_norm (0 or 1). */
struct evenarm_engine *evenarm_engine_create(const struct evenarm_problem *problem,
                                             MPI_Comm communicator, const char *settings,
                                             struct evenarm_error *error);

/* The same, for languages that do not know MPI's types. `communicator` is the address of an
 * MPI_Comm, or NULL for this process alone. */
struct evenarm_engine *evenarm_engine_create_indirect(const struct evenarm_problem *problem,
                                                      const void *communicator,
                                                      const char *settings,
                                                      struct evenarm_error *error);

/* Accepts NULL. Call it before MPI_Finalize(). */
void evenarm_engine_destroy(struct evenarm_engine *engine);

/* The expectation value, by one pass that keeps no graph. */
bool evenarm_engine_propagate(struct evenarm_engine *engine, const double *parameters,
                              double *value, struct evenarm_error *error);

/* Takes the circuit as one step, and applies it `steps` times in one pass. `values` gets the value
 * after each step, and `terms`, unless NULL, the number of terms.
 *
 * `each`, unless NULL, gets for each step in turn the values of the observable's
 * evenarm_problem_observable_count() terms, without their coefficients. Every term then has a pass
 * of its own, `values` and `terms` are sums over them, and no evolved operator is left. */
bool evenarm_engine_series(struct evenarm_engine *engine, const double *parameters, size_t steps,
                           double *values, uint64_t *terms, double *each,
                           struct evenarm_error *error);

/* Takes the operator that the last pass left through the gates of `circuit`, which act on the state
 * before all gates so far. `parameters` are the circuit's, or NULL for its own values. The state
 * and the limits stay the engine's. */
bool evenarm_engine_continue(struct evenarm_engine *engine, const struct evenarm_problem *circuit,
                             const double *parameters, double *value, struct evenarm_error *error);

/* Records the pass, for the next two to replay. Under min_coeff, `parameters` decide which terms
 * the graph holds. */
bool evenarm_engine_build_graph(struct evenarm_engine *engine, const double *parameters,
                                struct evenarm_error *error);
bool evenarm_engine_energy(struct evenarm_engine *engine, const double *parameters, double *energy,
                           struct evenarm_error *error);
bool evenarm_engine_gradient(struct evenarm_engine *engine, const double *parameters,
                             double *energy, double *gradient, struct evenarm_error *error);

/* Gives rank 0's `visit` each term of the operator that the last pass left, in no set
 * order. */
bool evenarm_engine_visit_terms(struct evenarm_engine *engine, evenarm_term_visitor *visit,
                                void *context, struct evenarm_error *error);

/* The number of those terms. */
bool evenarm_engine_term_count(struct evenarm_engine *engine, uint64_t *count,
                               struct evenarm_error *error);

/* Copies those terms into rank 0's arrays, which have room for `room` terms. A term takes
 * (sites + 3) / 4 bytes of `bits`, lowest bit first. Bit 2j is X on site j, bit 2j + 1 is Z, and Y
 * is both; a Majorana factor m is bit m. */
bool evenarm_engine_copy_terms(struct evenarm_engine *engine, uint64_t room, double *coeffs,
                               unsigned char *bits, struct evenarm_error *error);

/* The reasons to distrust the last value, from index 0 on, and then NULL. Each is a sentence that
 * lasts until the engine's next call. */
const char *evenarm_engine_warning(const struct evenarm_engine *engine, size_t index);

/* A metric of the operations so far, under its name in evenarm.result/1: "terms", "dropped_norm",
 * "graph_bytes", ... */
bool evenarm_engine_metric(struct evenarm_engine *engine, const char *name, double *value,
                           struct evenarm_error *error);

/* `report`, unless NULL, is called after each gate on the calling thread. In the method blocks, the
 * calls for a window's gates come together at its end. */
typedef void evenarm_progress_reporter(size_t gates_done, size_t gate_count, void *context);
void evenarm_engine_set_progress(struct evenarm_engine *engine, evenarm_progress_reporter *report,
                                 void *context);

/* `monitor`, unless NULL, is called on the calling thread after a gate, once `seconds` have passed
 * since its last call. `terms` are this rank's. If it returns false on any rank, the pass fails on
 * all with EVENARM_STOPPED and leaves no operator; the engine stays usable. A replay calls it with
 * three zeros, and keeps its graph if it is stopped. The ranks may give different arguments here.
 */
typedef bool evenarm_monitor(size_t gates_done, size_t gate_count, uint64_t terms, void *context);
void evenarm_engine_set_monitor(struct evenarm_engine *engine, evenarm_monitor *monitor,
                                double seconds, void *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
