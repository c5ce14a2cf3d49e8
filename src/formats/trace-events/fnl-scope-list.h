/* The begins, ends and instants of one thread or track. They come in any order, so they are
 * buffered until the input ends, and then sorted, given their timers, and passed to the builder to
 * be paired. */

#pragma once

#include "fnl-name-table.h"

typedef struct _FnlEventTrack FnlEventTrack;
typedef struct _FnlScopeMark FnlScopeMark;

typedef enum
{
  FNL_SCOPE_BEGIN,
  FNL_SCOPE_END,
  FNL_SCOPE_INSTANT,
  FNL_SCOPE_WHOLE,
} FnlScopeKind;

typedef struct
{
  FnlEventTrack *track; /* NULL until the reader knows the list's track */
  guint64 family;       /* spans of two lists nest only if the lists have the same `family` */
  gsize n_marks;

  /* private */
  FnlScopeMark *marks;
  gsize max_marks;
  FnlPagedArray details;
  GStringChunk *args;
  FnlTime latest;
  gboolean is_unsorted;
  gboolean has_whole_spans;
} FnlScopeList;

FnlScopeList *fnl_scope_list_new (void);
void fnl_scope_list_free (FnlScopeList *self);

void fnl_scope_list_add (FnlScopeList *self,
                         FnlScopeKind kind,
                         FnlTime time,
                         FnlNameId name,
                         FnlArgs args);
void fnl_scope_list_add_whole (FnlScopeList *self, FnlRange range, FnlNameId name, FnlArgs args);

/* The name of the first event that has one. */
FnlNameId fnl_scope_list_get_first_name (const FnlScopeList *self);

/* Makes the timers of the list's spans. It changes @names, so unlike fnl_scope_list_write() it must
 * not run in parallel. */
void fnl_scope_list_prepare (FnlScopeList *self, FnlNameTable *names, FnlTrackKind kind);

/* Moves the events to @writer; call fnl_scope_list_prepare() first. @is_alone says that the track
 * gets no other spans, which allows a faster path. */
void fnl_scope_list_write (FnlScopeList *self,
                           const FnlNameTable *names,
                           FnlBuilder *builder,
                           FnlTrackWriter *writer,
                           gboolean is_alone);
