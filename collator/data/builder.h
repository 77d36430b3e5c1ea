/* Builds a data set: declare its arms and cells, then add launches in any order. Everything passed
 * in is copied, and nothing fails. */
#ifndef EVENARM_COLLATOR_DATA_BUILDER_H
#define EVENARM_COLLATOR_DATA_BUILDER_H

#include "collator/data/dataset.h"

struct campaign;
struct dataset_builder;

/* End with dataset_builder_finish(). */
struct dataset_builder *dataset_builder_create(const char *run, const char *name,
                                               const char *started, bool paired);

/* These return the new index. A metric that is already there keeps its index. */
size_t dataset_builder_arm(struct dataset_builder *builder, const char *name, size_t baseline,
                           bool is_null);
size_t dataset_builder_cell(struct dataset_builder *builder, const char *name, size_t planned,
                            const struct dataset_setting *variables, size_t count);
size_t dataset_builder_metric(struct dataset_builder *builder, const char *name,
                              const char *reduction);

void dataset_builder_allocation(struct dataset_builder *builder, const char *id,
                                const char *document);

/* At most one launch for each cell, rep and arm. Its values may come in any order. A rep is counted
 * if all of its launches are. */
void dataset_builder_launch(struct dataset_builder *builder, const struct dataset_launch *launch,
                            bool counted);

/* Frees the builder and returns its data set. Free that with dataset_destroy(). */
struct dataset *dataset_builder_finish(struct dataset_builder *builder);

/* A campaign's arms and cells as a data set without launches. Free it with dataset_destroy(). */
struct dataset *dataset_outline(const struct campaign *campaign, const char *run,
                                const char *started);

#endif
