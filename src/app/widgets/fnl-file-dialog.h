/* File choosers for opening and saving, whose results come to a callback. */

#pragma once

#include <gtk/gtk.h>

/* Called with the chosen @file, which has a local path. Not called when the user cancels, or once
 * @widget is gone. */
typedef void (*FnlFileFunc) (GtkWidget *widget, GFile *file);

/* Like FnlFileFunc, with the encoding that the user chose: NULL for UTF-8. */
typedef void (*FnlOpenFunc) (GtkWidget *widget, GFile *file, const char *encoding);

/* Offers the files that Fenceline reads, and calls @func for each one chosen. */
void fnl_file_dialog_open (GtkWidget *widget,
                           const char *title,
                           gboolean allow_several,
                           FnlOpenFunc func);

void fnl_file_dialog_save (GtkWidget *widget,
                           const char *title,
                           const char *suggested_name,
                           FnlFileFunc func);

/* Asks for a file of any type, or with GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER for a folder. */
void fnl_file_dialog_choose (GtkWidget *widget, GtkFileChooserAction action, FnlFileFunc func);
