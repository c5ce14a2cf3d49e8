#pragma once

#include "fnl-archive-private.h"
#include "fnl-session.h"

G_BEGIN_DECLS

/* The members of a session that are paged arrays. */
typedef struct
{
  gsize offset;
  FnlRecordLayout layout;
} FnlSessionArray;

extern const FnlSessionArray fnl_session_arrays[];
extern const guint fnl_session_n_arrays;

/* Empty, with a lineage of its own. */
FnlSession *fnl_session_new (void);

/* Shares all that @source holds, but may be changed before it is handed out. */
FnlSession *fnl_session_copy (const FnlSession *source);

/* Makes the spans named "Frame" the game frames, if they are all on one thread. */
void fnl_session_guess_frames (FnlSession *self);

G_END_DECLS
