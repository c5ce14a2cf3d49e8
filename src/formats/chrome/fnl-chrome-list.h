/* Reads a list of events on all cores.
 *
 * The text is cut into pieces where an event seems to start. A guess is right if the piece before
 * ends just there; otherwise that stretch is read again. What the pieces found goes to the builder
 * in the order of the file, so the result never depends on the cuts. */

#pragma once

#include "fnl-chrome-extension.h"
#include "syntax/fnl-json-cursor.h"

typedef struct _FnlChromeList FnlChromeList;

FnlChromeList *fnl_chrome_list_new (FnlEvents *events, FnlChromeExtension *extension);
void fnl_chrome_list_free (FnlChromeList *self);

/* The `read_items` of an FnlJsonHandler. After damage it goes on with the next whole event. */
gboolean fnl_chrome_list_read (FnlChromeList *self, FnlJsonCursor *cursor, guint64 offset);

/* Whether any item had a phase, and so was an event. */
gboolean fnl_chrome_list_has_events (const FnlChromeList *self);

/* A phrase for the first syntax error in the list, or NULL. */
const char *fnl_chrome_list_get_damage (const FnlChromeList *self);
