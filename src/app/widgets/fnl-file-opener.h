/* Shows a text file in another program. */

#pragma once

#include <gtk/gtk.h>

#include "document/fnl-document.h"

/* Opens @path in the user's program for @content_type, whatever the file's name, so that a path
 * from a trace can never be run. A failure becomes a message of @document. */
void fnl_open_text_file (GtkWidget *widget,
                         FnlDocument *document,
                         const char *path,
                         const char *content_type);

/* Opens the file at the absolute @path at @line, with the user's command for an editor, or else
 * with the desktop's text editor. The path is only ever one argument, and never picks the program.
 */
void fnl_open_in_editor (GtkWidget *widget, FnlDocument *document, const char *path, guint line);
