/* The instances of a timer with their arguments, as a list and in groups. As in the timer table, a
 * span that extends beyond the range is clipped to it. */

#pragma once

#include "fnl-item.h"
#include "fnl-query.h"
#include "fnl-span-search.h"
#include "fnl-table.h"

/* A list with more instances than this is refused. */
#define FNL_MAX_INSTANCES (1 << 25)

/* Only this many distinct argument keys get a column in the table of instances. */
#define FNL_MAX_ARGUMENT_COLUMNS 64

/* A list of instances. It is immutable, so any thread may read it. */
typedef struct _FnlInstances FnlInstances;

/* Lists the spans of @timers (canonical ids) in order of time, filtered by @search if not NULL. */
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

/* The instance at @index, as an item whose range is clipped to the query's range. */
FnlItem fnl_instances_get_item (const FnlInstances *self, guint index);

/* The keys of the instances' arguments, in the order in which they first occur. Ends with NULL. */
const char *const *fnl_instances_get_keys (const FnlInstances *self);

/* A table with a row for each instance. An argument's column has the key "arguments.KEY". With
 * @marks_arguments, an empty column "arguments." precedes them. That makes JSON output always have
 * an "arguments" object, and leave missing arguments out of it. */
FnlTable *fnl_instance_table_new (FnlInstances *instances, gboolean marks_arguments);
FnlItem fnl_instance_table_get_item (const FnlTable *table, guint row);

typedef enum
{
  FNL_GROUP_BY_THREAD,
  FNL_GROUP_BY_CALLER,
  FNL_GROUP_BY_ARGUMENT,
} FnlGrouping;

/* Groups @instances by thread, by caller, or by the value of the argument @key. Returns a table of
 * findings (fnl-findings.h) with a row for each group, the largest total first, which links to the
 * group's longest instance. Column 0 is the group's value, and is empty for the instances that have
 * none. */
FnlTable *fnl_instance_groups_new (const FnlInstances *instances,
                                   FnlGrouping grouping,
                                   const char *key,
                                   GCancellable *cancellable,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInstances, fnl_instances_unref)
