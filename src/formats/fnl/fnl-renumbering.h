/* A file holds several programs if its process has called exec, and each of them numbers its names,
 * tasks and frames from the start. This rewrites their records so that they read as one program's.
 */

#pragma once

#include <glib.h>

#include "fnl-wire-parse.h"

typedef struct _FnlRenumbering FnlRenumbering;

FnlRenumbering *fnl_renumbering_new (void);
void fnl_renumbering_free (FnlRenumbering *self);

/* Takes a FNL_WIRE_PROGRAM record, and returns whether another program has taken over with it. */
gboolean fnl_renumbering_start_program (FnlRenumbering *self, const FnlWireFields *program);

/* Renumbers any record but FNL_WIRE_PROGRAM; call it for the first program too. Sites keep their
 * ids. */
void fnl_renumbering_apply (FnlRenumbering *self, FnlWireFields *record);
