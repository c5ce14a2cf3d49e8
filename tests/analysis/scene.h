/* Short ways to make a session by hand, with times in milliseconds, and to read a table. */

#pragma once

#include "build/fnl-builder.h"
#include "fnl-table.h"
#include "fnl-test.h"
#include "test-analysis.h"

G_BEGIN_DECLS

#define MS(milliseconds) ((FnlTime) ((milliseconds) *1e6 + 0.5))
#define MS_RANGE(start, end) ((FnlRange){ MS (start), MS (end) })

/* For a moment that is missing. */
#define NEVER (-1)

FnlTrackId scene_thread (FnlBuilder *scene, const char *name);
FnlTrackId scene_queue (FnlBuilder *scene, const char *name);
void scene_span (FnlBuilder *scene, FnlTrackId track, const char *name, double start, double end);
void scene_frame (FnlBuilder *scene, double start, double end);
void scene_moment (FnlBuilder *scene,
                   guint64 task,
                   FnlTaskStage stage,
                   FnlTrackId track,
                   double time);

/* A task that starts, finishes and completes on @track, in a span of its name. */
void scene_task (FnlBuilder *scene,
                 guint64 task,
                 const char *name,
                 FnlTrackId track,
                 double start,
                 double end);
void scene_link (FnlBuilder *scene, guint64 prerequisite, guint64 subsequent);

/* A batch that is one pass, submitted by @thread. */
void scene_batch (FnlBuilder *scene,
                  FnlTrackId queue,
                  const char *pass,
                  FnlRange range,
                  FnlTrackId thread,
                  double submit);

/* On a queue @time is the GPU's, and on a thread the CPU's. */
void scene_fence (FnlBuilder *scene,
                  FnlFenceOperation operation,
                  FnlFenceId fence,
                  guint64 value,
                  FnlTrackId track,
                  double time);

/* Frees @scene. */
FnlSession *scene_finish (FnlBuilder *scene);

FnlCell table_get (const FnlTable *table, guint row, const char *key);

/* The cells of the columns @keys ("a b"), with times in milliseconds, "-" for an empty cell and
 * "; " between rows. Rows of a tree have a ">" for each level. */
char *table_dup_text (const FnlTable *table, const char *keys);

#define assert_table(table, keys, expected)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *table_text = table_dup_text (table, keys);                                    \
    g_assert_cmpstr (table_text, ==, expected);                                                    \
  }                                                                                                \
  G_STMT_END

G_END_DECLS
