/* The base class of the Passes and Pipeline panels, which list GPU passes. They show the selected
 * frames or, for a live game with none selected, the newest frame. */

#pragma once

#include "fnl-settings.h"
#include "gpu/fnl-pass-tables.h"
#include "panels/fnl-panel.h"

#define FNL_TYPE_PASS_TABLE_PANEL (fnl_pass_table_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlPassTablePanel, fnl_pass_table_panel, FNL, PASS_TABLE_PANEL, FnlPanel)

struct _FnlPassTablePanelClass
{
  FnlPanelClass parent_class;

  /* Boolean settings that give the flags for `new_table`. A change of one refreshes the panel. */
  const FnlSettingFlag *switches;

  /* Makes the panel's table, on another thread. May return NULL. */
  FnlTable *(*new_table) (FnlPasses *passes, FnlTime budget, FnlPassTableFlags flags);

  /* Updates the subclass's other widgets. @frames is a text such as "mean of 300 frames". */
  void (*show_passes) (FnlPassTablePanel *self,
                       FnlPasses *passes,
                       FnlTable *table,
                       const char *frames);
};

/* A subclass calls this after gtk_widget_init_template(). */
void fnl_pass_table_panel_set_widgets (FnlPassTablePanel *self,
                                       FnlTableView *table,
                                       GtkToggleButton *pause_button);

/* Whether @session is a plain list of GPU passes, without a timeline, that has their times
 * (…_pass_times) or their pipeline statistics (…_statistics). */
gboolean fnl_session_lists_pass_times (const FnlSession *session);
gboolean fnl_session_lists_statistics (const FnlSession *session);
