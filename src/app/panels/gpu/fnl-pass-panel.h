/* The base of the two panels that list GPU passes. They show the selected frames or, of a live game
 * with none selected, the newest frame. */

#pragma once

#include "fnl-settings.h"
#include "gpu/fnl-pass-tables.h"
#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_PASS_PANEL (fnl_pass_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlPassPanel, fnl_pass_panel, FNL, PASS_PANEL, FnlPanel)

struct _FnlPassPanelClass
{
  FnlPanelClass parent_class;

  /* The settings that give the flags for the table. */
  const FnlSettingFlag *switches;

  /* On another thread. May give NULL. */
  FnlTable *(*new_table) (FnlPasses *passes, FnlTime budget, FnlPassTableFlags flags);

  /* Shows all but the table. @frames says which frames the figures are of. */
  void (*show_passes) (FnlPassPanel *self, FnlPasses *passes, FnlTable *table, const char *frames);
};

/* Call it once the template is there. */
void fnl_pass_panel_set_widgets (FnlPassPanel *self,
                                 FnlTableView *table,
                                 GtkToggleButton *pause_button);

/* Whether the session is a list of passes that has times, or else one that has statistics. */
gboolean fnl_session_lists_pass_times (const FnlSession *session);
gboolean fnl_session_lists_statistics (const FnlSession *session);

G_END_DECLS
