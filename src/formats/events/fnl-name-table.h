/* Numbers the names of events, which become timers only once the kind of their track is known. */

#pragma once

#include "fnl-builder.h"
#include "fnl-slice.h"

G_BEGIN_DECLS

typedef guint32 FnlNameId;

#define FNL_NAME_EMPTY 0

typedef struct _FnlNameTable FnlNameTable;

FnlNameTable *fnl_name_table_new (FnlBuilder *builder);
void fnl_name_table_free (FnlNameTable *self);

FnlNameId fnl_name_table_add (FnlNameTable *self, FnlSlice text);

/* A further id for @name, whose timers have that source location. */
FnlNameId fnl_name_table_locate (FnlNameTable *self, FnlNameId name, FnlNameId file, guint32 line);

FnlTimerId fnl_name_table_get_timer (FnlNameTable *self, FnlNameId id, FnlTrackKind kind);

/* Any number of threads may call these two while none changes the table. The first gives
 * FNL_ID_NONE for a new name. The text of the second has a NUL after it. */
FnlNameId fnl_name_table_find (const FnlNameTable *self, FnlSlice text);
FnlSlice fnl_name_table_get (const FnlNameTable *self, FnlNameId id);

G_END_DECLS
