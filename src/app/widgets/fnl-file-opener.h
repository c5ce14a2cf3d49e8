/* Shows a text file in another program. */

#pragma once

#include <gtk/gtk.h>

#include "document/fnl-document.h"

/* Opens @path in the user's program for @content_type. The file's name does not choose the program,
 * so a path from a trace can never be executed. A failure is posted as a message of @document. */
void fnl_open_text_file (GtkWidget *widget,
                         FnlDocument *document,
                         const char *path,
                         const char *content_type);

/* Opens the file at the absolute @path at @line, with the user's editor command, or else with the
 * desktop's text editor. @path stays within one argument, and never chooses the program. */
void fnl_open_in_editor (GtkWidget *widget, FnlDocument *document, const char *path, guint line);
