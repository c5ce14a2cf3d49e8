/* The main window, which shows one FnlDocument: a header bar, the document's messages, and either
 * the welcome page or the workspace. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"

#define FNL_TYPE_WINDOW (fnl_window_get_type ())
G_DECLARE_FINAL_TYPE (FnlWindow, fnl_window, FNL, WINDOW, AdwApplicationWindow)

FnlWindow *fnl_window_new (GtkApplication *application);

FnlDocument *fnl_window_get_document (FnlWindow *self);

/* Loads @file. If that would replace a recording, the file opens in a new window. */
void fnl_window_open (FnlWindow *self, GFile *file);

/* Takes ownership of @source and records from it, in a new window unless this one is empty. */
void fnl_window_record (FnlWindow *self, FnlSource *source);

/* Offers to save the recordings that a crash left behind, if there are any. */
void fnl_window_offer_recovery (FnlWindow *self);
