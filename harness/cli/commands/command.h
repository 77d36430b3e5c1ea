/* The commands of `evenarm`. NAME.c defines command_NAME_main(), and main.c lists it. Each gets
 * "evenarm NAME" as argv[0], prints its own errors, and returns the exit status. */
#ifndef EVENARM_HARNESS_CLI_COMMANDS_COMMAND_H
#define EVENARM_HARNESS_CLI_COMMANDS_COMMAND_H

#include "schemas/util/error.h"

enum status command_ab_main(int argc, char **argv);
enum status command_bisect_main(int argc, char **argv);
enum status command_scale_main(int argc, char **argv);
enum status command_cache_main(int argc, char **argv);
enum status command_init_main(int argc, char **argv);
enum status command_plan_main(int argc, char **argv);
enum status command_run_main(int argc, char **argv);
enum status command_doctor_main(int argc, char **argv);
enum status command_submit_main(int argc, char **argv);
enum status command_status_main(int argc, char **argv);
enum status command_cancel_main(int argc, char **argv);
enum status command_collate_main(int argc, char **argv);
enum status command_import_main(int argc, char **argv);
enum status command_query_main(int argc, char **argv);
enum status command_history_main(int argc, char **argv);
enum status command_job_main(int argc, char **argv);
enum status command_rank_main(int argc, char **argv);

#endif
