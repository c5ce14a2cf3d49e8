/* The single spans of a timer with their arguments, as a list and in groups. As in the timer table,
 * a span that reaches out of the range is cut to it. */

#pragma once

#include "fnl-item.h"
#include "fnl-query.h"
#include "fnl-span-search.h"
#include "fnl-table.h"

/* A list with more instances than this is refused. */
#define FNL_MAX_INSTANCES (1 << 25)

/* Arguments beyond so many different keys get no column. */
#define FNL_MAX_ARGUMENT_COLUMNS 64

/* A list of instances. It is immutable, so any thread may read it. */
typedef struct _FnlInstances FnlInstances;

/* The spans of the canonical @timers that pass @search, which may be NULL, in order of time. */
FnlInstances *fnl_instances_new (FnlSession *session,
                                 const FnlQuery *query,
                                 const FnlTimerId *timers,
                                 guint n_timers,
                                 const FnlSpanSearch *search,
                                 GCancellable *cancellable,
                                 GError **error);
FnlInstances *fnl_instances_ref (FnlInstances *self);
void fnl_instances_unref (FnlInstances *self);

guint fnl_instances_get_count (const FnlInstances *self);

/* The span, with the part of it that is in the range. */
FnlItem fnl_instances_get_item (const FnlInstances *self, guint index);

/* The keys of the instances' arguments, in the order in which they first occur. Ends with NULL. */
const char *const *fnl_instances_get_keys (const FnlInstances *self);

/* A row for each instance. The column of an argument has the key "arguments.KEY". With
 * @marks_arguments, an empty column "arguments." comes before those, even if there are none. */
FnlTable *fnl_instance_table_new (FnlInstances *instances, gboolean marks_arguments);
FnlItem fnl_instance_table_get_item (const FnlTable *table, guint row);

typedef enum
{
  FNL_GROUP_BY_THREAD,
  FNL_GROUP_BY_CALLER,
  FNL_GROUP_BY_ARGUMENT,
} FnlGrouping;

/* Findings with a row for each value, the largest total first, whose evidence is the longest
 * instance. Column 0 is the value, and is empty for the instances that have none. */
FnlTable *fnl_instance_groups_new (const FnlInstances *instances,
                                   FnlGrouping grouping,
                                   const char *key,
                                   GCancellable *cancellable,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInstances, fnl_instances_unref)
