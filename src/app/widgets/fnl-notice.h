/* A message across the top of the window, which stays until it is dismissed. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"

#define FNL_TYPE_NOTICE (fnl_notice_get_type ())
G_DECLARE_FINAL_TYPE (FnlNotice, fnl_notice, FNL, NOTICE, AdwBin)

/* Shows @text as a note, an error or a loss. A loss gets a button that shows the Problems panel. */
void fnl_notice_show (FnlNotice *self, FnlMessageKind kind, const char *text);

/* Shows @text with a button for each of @choices, which activates @action with that choice. */
void fnl_notice_offer (FnlNotice *self,
                       const char *text,
                       const char *action,
                       const char *const *choices);

void fnl_notice_hide (FnlNotice *self);
