/* What the files that build a sheet of frame stats share. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-stat-sheet.h"

/* Which stat an id in a marker means, and what its series are called. */
typedef struct _FnlStatNames FnlStatNames;

FnlStatNames *fnl_stat_names_new (const FnlFrameStats *stats);
void fnl_stat_names_free (FnlStatNames *self);

/* The index of the stat that @id means. Several ids may mean one stat. */
guint fnl_stat_names_resolve (FnlStatNames *self, guint64 id);

/* "Category/Thread/Stat", without the parts that are not there. @thread may be NULL. */
char *fnl_stat_names_dup_series_name (const FnlStatNames *self, guint stat, const char *thread);

/* "Category/Text", or just @text in the global category. */
char *fnl_stat_names_dup_in_category (const FnlStatNames *self, gint32 category, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStatNames, fnl_stat_names_free)

/* Each fills in a sheet that already has its rows: with its series, or with its events. */
gboolean fnl_stat_sheet_fold_markers (FnlStatSheet *self,
                                      const FnlStatCapture *capture,
                                      GCancellable *cancellable,
                                      GError **error);
void fnl_stat_sheet_gather_events (FnlStatSheet *self);

/* The time at which a frame's value is plotted: the end of the previous frame, or its own start if
 * that is earlier. */
FnlTime fnl_frames_get_placement (const FnlPagedArray *frames, guint64 index);
