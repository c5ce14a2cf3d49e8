/* A table of statements, each with the place on the timeline that bears it out. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_EVIDENCE_NONE,
  FNL_EVIDENCE_RANGE,
  FNL_EVIDENCE_FRAME,
  FNL_EVIDENCE_SPAN,
  FNL_EVIDENCE_TASK,
  FNL_EVIDENCE_FENCE,
  FNL_EVIDENCE_GPU_WORK,
  FNL_EVIDENCE_BOOKMARK,
  FNL_EVIDENCE_LOG_LINE,
} FnlEvidenceKind;

typedef struct
{
  FnlEvidenceKind kind;
  FnlTrackId track; /* or FNL_ID_NONE */
  FnlRange range;   /* of every kind but none */
  union
  {
    guint64 index; /* of a game frame, a task, a bookmark or a log line */
    FnlSpanRef span;
    FnlFenceMarker fence;
    FnlGpuWork work;
  };
} FnlEvidence;

#define FNL_NO_EVIDENCE ((FnlEvidence){ .kind = FNL_EVIDENCE_NONE, .track = FNL_ID_NONE })

FnlEvidence fnl_evidence_of_range (FnlTrackId track, FnlRange range);
FnlEvidence fnl_evidence_of_frame (const FnlSession *session, guint64 index);
FnlEvidence fnl_evidence_of_span (const FnlSession *session, FnlSpanRef ref);
FnlEvidence fnl_evidence_of_task (const FnlSession *session, FnlTaskIndex index);
FnlEvidence fnl_evidence_of_fence (const FnlFenceMarker *marker);
FnlEvidence fnl_evidence_of_work (FnlTrackId queue, const FnlGpuWork *work);

typedef struct _FnlFindings FnlFindings;

/* @columns must outlast the findings; their titles are marked with N_(). */
FnlFindings *fnl_findings_new (FnlSession *session, const FnlColumn *columns, guint n_columns);

/* Adds a row of one cell for each column. Texts are copied. */
void fnl_findings_add_cells (FnlFindings *self,
                             FnlEvidence evidence,
                             const FnlCell *cells,
                             guint n_cells);

#define fnl_findings_add(self, evidence, ...)                                                      \
  fnl_findings_add_cells (self, evidence, (const FnlCell[]){ __VA_ARGS__ },                        \
                          sizeof ((const FnlCell[]){ __VA_ARGS__ }) / sizeof (FnlCell))

/* Frees @self, and gives a table that holds a reference to the session. */
FnlTable *fnl_findings_free_to_table (FnlFindings *self);

/* For a table that was made in this way. */
FnlEvidence fnl_findings_get_evidence (const FnlTable *table, guint row);

/* The names and values of @pairs (FnlKeyValue). */
FnlTable *fnl_findings_table_of_pairs (FnlSession *session, const FnlPagedArray *pairs);

G_END_DECLS
