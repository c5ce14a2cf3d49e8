/* A file holds several programs if its process has called exec, and each of them restarts its ids
 * and frame numbers. This renumbers their records so that they read as one program's. */

#pragma once

#include <glib.h>

#include "fnl-wire-parse.h"

typedef struct _FnlRenumbering FnlRenumbering;

FnlRenumbering *fnl_renumbering_new (void);
void fnl_renumbering_free (FnlRenumbering *self);

/* Reads an FNL_WIRE_PROGRAM record. Returns TRUE if another program takes over with it. */
gboolean fnl_renumbering_start_program (FnlRenumbering *self, const FnlWireFields *program);

/* Renumbers any record but FNL_WIRE_PROGRAM. Call it for the first program's records too, so that
 * it learns their ids. The ids of scope sites are left unchanged. */
void fnl_renumbering_apply (FnlRenumbering *self, FnlWireFields *record);
