#pragma once

#include "fnl-id-map.h"
#include "fnl-stat-sheet.h"

G_BEGIN_DECLS

/* Which stat an id in a marker means, and what its series are called. */
typedef struct _FnlStatNames FnlStatNames;

FnlStatNames *fnl_stat_names_new (const FnlFrameStats *stats);
void fnl_stat_names_free (FnlStatNames *self);

/* A small number, which the ids of one stat share. */
guint fnl_stat_names_resolve (FnlStatNames *self, guint64 id);

/* "Category/Thread/Stat", without the parts that are not there. @thread may be NULL. */
char *fnl_stat_names_dup_series_name (const FnlStatNames *self, guint stat, const char *thread);

/* "Category/Text" */
char *fnl_stat_names_dup_in_category (const FnlStatNames *self, gint32 category, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStatNames, fnl_stat_names_free)

/* These two add to a sheet that has its rows. */

gboolean fnl_stat_sheet_fold_markers (FnlStatSheet *self,
                                      const FnlStatCapture *capture,
                                      GCancellable *cancellable,
                                      GError **error);
void fnl_stat_sheet_gather_events (FnlStatSheet *self);

/* Where the value of a frame is placed: at the end of the one before. */
FnlTime fnl_frames_get_placement (const FnlPagedArray *frames, guint64 index);

G_END_DECLS
