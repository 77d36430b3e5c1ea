/* The facts that `evenarm doctor` gathers. It changes nothing, and asks no scheduler. */
#ifndef EVENARM_HARNESS_DOCTOR_PROBE_H
#define EVENARM_HARNESS_DOCTOR_PROBE_H

#include "schemas/record/allocation.h"

/* A text that is not known is NULL. */
struct probe {
    struct machine machine; /* `mpi` is the version line of the mpirun on PATH */
    int allowed_cpus;
    bool can_pin;
    bool has_papi;
    struct text_list hardware_events; /* those of the usual set that can be counted */
    struct text_list software_events;
    const char *paranoid; /* kernel.perf_event_paranoid */
    const char *git;      /* version lines */
    const char *slurm;
    const char *campaigns; /* the folders of the shipped files */
    const char *schemas;

    bool is_virtual;
    double imported_load; /* CPUs that others keep busy; 0 if too few to speak of */
    double cpu_quota;     /* the control group's, in CPUs; 0 for none */
    double swapped_bytes;
    bool numa_balancing;
};

/* Takes about a second, to watch the load. The texts live in `arena`. */
bool probe_take(struct probe *probe, struct arena *arena, struct error *error);

#endif
