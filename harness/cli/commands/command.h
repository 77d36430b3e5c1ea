/* The commands of `evenarm`. NAME.c defines command_NAME(), and main.c lists it. Each gets "evenarm
 * NAME" as argv[0], prints its own errors, and returns the exit status. */
#ifndef EVENARM_HARNESS_CLI_COMMANDS_COMMAND_H
#define EVENARM_HARNESS_CLI_COMMANDS_COMMAND_H

#include "schemas/util/error.h"

enum status command_ab(int argc, char **argv);
enum status command_init(int argc, char **argv);
enum status command_plan(int argc, char **argv);
enum status command_run(int argc, char **argv);
enum status command_doctor(int argc, char **argv);
enum status command_submit(int argc, char **argv);
enum status command_status(int argc, char **argv);
enum status command_cancel(int argc, char **argv);
enum status command_collate(int argc, char **argv);
enum status command_import(int argc, char **argv);
enum status command_query(int argc, char **argv);
enum status command_history(int argc, char **argv);
enum status command_job(int argc, char **argv);
enum status command_rank(int argc, char **argv);

#endif
