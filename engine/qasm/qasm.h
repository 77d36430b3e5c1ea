/* Reads OpenQASM 2, and the unitary part of OpenQASM 3, as a problem without an observable.
 *
 * The text is parsed (parser.h) into a program (program.h), whose size is checked before any gate
 * is expanded into Pauli rotations. */
#ifndef EVENARM_ENGINE_QASM_QASM_H
#define EVENARM_ENGINE_QASM_QASM_H

#include "engine/problem/problem.h"

enum qasm_includes {
    QASM_STANDARD_INCLUDES, /* qelib1.inc, stdgates.inc and hqslib1.inc, which are built in */
    QASM_FILE_INCLUDES,     /* and files, found from the folder of `name` */
};

/* `text` is UTF-8, and `name` stands for its file in messages. The inputs have no values yet.
 * Returns NULL and fills `error` on failure; free with problem_destroy(). */
struct problem *qasm_parse(const char *text, const char *name, enum qasm_includes includes,
                           struct error *error);

/* The value of an expression over numbers, such as "3*pi/8". */
bool qasm_parse_number(const char *text, double *value);

#endif
