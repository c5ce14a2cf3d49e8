/* Functions shared by the files that build an FnlStatSheet. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-stat-sheet.h"

/* Maps the ids in stat markers to stats, and makes the names of their series. */
typedef struct _FnlStatNames FnlStatNames;

FnlStatNames *fnl_stat_names_new (const FnlFrameStats *stats);
void fnl_stat_names_free (FnlStatNames *self);

/* The index of the stat with @id. Several ids may map to one stat. */
guint fnl_stat_names_resolve (FnlStatNames *self, guint64 id);

/* The series name "Category/Thread/Stat", leaving out the parts that it lacks. @thread may be
 * NULL. */
char *fnl_stat_names_dup_series_name (const FnlStatNames *self, guint stat, const char *thread);

/* Returns "Category/Text", or just @text if @category is the global one. */
char *fnl_stat_names_dup_in_category (const FnlStatNames *self, gint32 category, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStatNames, fnl_stat_names_free)

/* These two add the series and the events to a sheet whose rows are set up. */
gboolean fnl_stat_sheet_fold_markers (FnlStatSheet *self,
                                      const FnlStatCapture *capture,
                                      GCancellable *cancellable,
                                      GError **error);
void fnl_stat_sheet_gather_events (FnlStatSheet *self);

/* The time at which a frame's value is plotted: the end of the previous frame, or its own start if
 * that is earlier. */
FnlTime fnl_frames_get_placement (const FnlPagedArray *frames, guint64 index);
