#include "config.h"

#include "fnl-file-dialog.h"

#include <glib/gi18n-lib.h>

#include "fnl-formats.h"

#define DIALOG_KEY "fnl-file-dialog"
#define ENCODING_CHOICE "encoding"

typedef struct
{
  GtkFileChooserNative *dialog;
  GtkWidget *widget;
  FnlFileFunc func;      /* called for the chosen file, unless `open_func` is set */
  FnlOpenFunc open_func; /* called instead of `func` by a dialog that offers encodings; or NULL */
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_signal_handlers_disconnect_by_data (request->dialog, request);
  gtk_native_dialog_destroy (GTK_NATIVE_DIALOG (request->dialog));
  g_object_unref (request->dialog);
  g_free (request);
}

static void
on_response (GtkFileChooser *chooser, int response, gpointer data)
{
  Request request = *(Request *) data;
  g_autoptr (GListModel) files =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files (chooser) : NULL;
  g_autofree char *encoding =
      request.open_func != NULL ? g_strdup (gtk_file_chooser_get_choice (chooser, ENCODING_CHOICE))
                                : NULL;

  if (g_strcmp0 (encoding, "UTF-8") == 0)
    g_clear_pointer (&encoding, g_free);

  g_object_set_data (G_OBJECT (request.widget), DIALOG_KEY, NULL);

  for (guint i = 0; files != NULL && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      if (g_file_peek_path (file) == NULL)
        continue;

      if (request.open_func != NULL)
        request.open_func (request.widget, file, encoding);
      else
        request.func (request.widget, file);
    }
}

/* @widget owns the dialog, so that the dialog is destroyed along with it. */
static GtkFileChooser *
create_dialog (GtkWidget *widget,
               const char *title,
               GtkFileChooserAction action,
               FnlFileFunc func,
               FnlOpenFunc open_func)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_root (widget));
  Request *request = g_new (Request, 1);

  *request = (Request){ gtk_file_chooser_native_new (title, parent, action, NULL, NULL), widget,
                        func, open_func };
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (request->dialog), TRUE);
  g_signal_connect (request->dialog, "response", G_CALLBACK (on_response), request);
  g_object_set_data_full (G_OBJECT (widget), DIALOG_KEY, request, request_free);

  return GTK_FILE_CHOOSER (request->dialog);
}

static void
add_filters (GtkFileChooser *chooser)
{
  g_auto (GStrv) suffixes = fnl_formats_dup_suffixes ();
  g_autoptr (GtkFileFilter) traces = gtk_file_filter_new ();
  g_autoptr (GtkFileFilter) all = gtk_file_filter_new ();

  gtk_file_filter_set_name (traces, _ ("Traces and Captures"));
  for (guint i = 0; suffixes[i] != NULL; i++)
    gtk_file_filter_add_suffix (traces, suffixes[i]);
  gtk_file_chooser_add_filter (chooser, traces);

  gtk_file_filter_set_name (all, _ ("All Files"));
  gtk_file_filter_add_pattern (all, "*");
  gtk_file_chooser_add_filter (chooser, all);
}

/* Adds a choice of text encodings: Unicode, and the code pages in which Windows saves text. */
static void
add_encodings (GtkFileChooser *chooser)
{
  static const struct
  {
    const char *name; /* the encoding's name for iconv */
    const char *label;
  } encodings[] = {
    { "UTF-8", N_ ("Unicode (UTF-8)") },
    { "UTF-16", N_ ("Unicode (UTF-16)") },
    { "WINDOWS-1252", N_ ("Western (Windows-1252)") },
    { "WINDOWS-1250", N_ ("Central European (Windows-1250)") },
    { "WINDOWS-1251", N_ ("Cyrillic (Windows-1251)") },
    { "WINDOWS-1254", N_ ("Turkish (Windows-1254)") },
    { "GB18030", N_ ("Simplified Chinese (GB18030)") },
    { "BIG5", N_ ("Traditional Chinese (Big5)") },
    { "CP932", N_ ("Japanese (Shift JIS)") },
    { "CP949", N_ ("Korean (Windows-949)") },
  };
  const char *names[G_N_ELEMENTS (encodings) + 1] = { NULL };
  const char *labels[G_N_ELEMENTS (encodings) + 1] = { NULL };

  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      names[i] = encodings[i].name;
      labels[i] = _ (encodings[i].label);
    }

  gtk_file_chooser_add_choice (chooser, ENCODING_CHOICE, _ ("Encoding of text files"), names,
                               labels);
  gtk_file_chooser_set_choice (chooser, ENCODING_CHOICE, names[0]);
}

void
fnl_file_dialog_open (GtkWidget *widget,
                      const char *title,
                      gboolean allow_several,
                      FnlOpenFunc func)
{
  GtkFileChooser *chooser = create_dialog (widget, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, func);

  add_filters (chooser);
  add_encodings (chooser);
  gtk_file_chooser_set_select_multiple (chooser, allow_several);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
fnl_file_dialog_save (GtkWidget *widget,
                      const char *title,
                      const char *suggested_name,
                      FnlFileFunc func)
{
  GtkFileChooser *chooser = create_dialog (widget, title, GTK_FILE_CHOOSER_ACTION_SAVE, func, NULL);

  gtk_file_chooser_set_current_name (chooser, suggested_name);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
fnl_file_dialog_choose (GtkWidget *widget, GtkFileChooserAction action, FnlFileFunc func)
{
  const char *title =
      action == GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER ? _ ("Choose Folder") : _ ("Choose File");

  gtk_native_dialog_show (GTK_NATIVE_DIALOG (create_dialog (widget, title, action, func, NULL)));
}
