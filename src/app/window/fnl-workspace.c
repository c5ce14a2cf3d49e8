#include "config.h"

#include "fnl-workspace.h"

#include "fnl-panel-dock.h"
#include "fnl-settings.h"
#include "state/fnl-timeline-controls.h"
#include "timeline/fnl-timeline-view.h"
#include "widgets/fnl-gtk-basics.h"

/* The size of a pane that has no saved size, in percent of the workspace. */
#define DEFAULT_PERCENTAGE 27

struct _FnlWorkspace
{
  GtkWidget parent_instance;

  FnlTimeline *timeline;
  gboolean shows[FNL_N_PLACES];
  gboolean has_time; /* the trace has something for the timeline to show */
  gboolean has_restored_sizes;
  /* The FnlSession.lineage that the initial panels were chosen for, or -1. */
  gint64 settled_lineage;

  GtkPaned *rows;
  GtkPaned *columns;
  GtkPaned *side;
  FnlPanel *selection_panel;
  AdwBin *timeline_slot;
  FnlPanelDock *docks[FNL_N_PLACES];
};

G_DEFINE_FINAL_TYPE (FnlWorkspace, fnl_workspace, GTK_TYPE_WIDGET)

/* Indexed by FnlPanelPlace plus one, because property ids start at 1. */
static GParamSpec *properties[FNL_N_PLACES + 1];

static void
update_layout (FnlWorkspace *self)
{
  const FnlSession *session =
      self->timeline != NULL ? fnl_timeline_get_session (self->timeline) : NULL;
  FnlPanelDock *side = self->docks[FNL_PLACE_SIDE];
  FnlPanelDock *bottom = self->docks[FNL_PLACE_BOTTOM];
  gboolean has_selection = session != NULL && fnl_panel_is_present (self->selection_panel, session);
  gboolean has_side = self->shows[FNL_PLACE_SIDE] && !fnl_panel_dock_is_empty (side);
  gboolean has_bottom = self->shows[FNL_PLACE_BOTTOM] && !fnl_panel_dock_is_empty (bottom);
  gboolean side_fills = has_side && fnl_panel_dock_is_maximized (side);
  gboolean bottom_fills =
      !side_fills && has_bottom && (fnl_panel_dock_is_maximized (bottom) || !self->has_time);

  gtk_widget_set_visible (GTK_WIDGET (self->timeline_slot), !bottom_fills);
  gtk_widget_set_visible (GTK_WIDGET (bottom), !fnl_panel_dock_is_empty (bottom));
  gtk_widget_set_visible (GTK_WIDGET (self->rows), !side_fills);
  gtk_widget_set_visible (GTK_WIDGET (side), has_side);
  gtk_widget_set_visible (GTK_WIDGET (self->selection_panel), has_selection && !side_fills);
  gtk_widget_set_visible (GTK_WIDGET (self->side),
                          self->shows[FNL_PLACE_SIDE] && (has_side || has_selection)
                              && !(bottom_fills && fnl_panel_dock_is_maximized (bottom)));
}

/* Sets the divider of @paned from the saved size of its end pane, once the total @size is known. */
static void
restore_size (GtkPaned *paned, int size, const char *key)
{
  int wanted = g_settings_get_int (fnl_settings_get (), key) ?: size * DEFAULT_PERCENTAGE / 100;

  gtk_paned_set_position (paned, MAX (0, size - wanted));
}

static void
save_size (GtkPaned *paned, const char *key)
{
  GtkWidget *widget = GTK_WIDGET (paned);
  int size = gtk_widget_get_size (widget, gtk_orientable_get_orientation (GTK_ORIENTABLE (paned)));

  if (size > 0 && gtk_widget_get_mapped (gtk_paned_get_start_child (paned))
      && gtk_widget_get_mapped (gtk_paned_get_end_child (paned)))
    g_settings_set_int (fnl_settings_get (), key, size - gtk_paned_get_position (paned));
}

static void
place_bottom_dock (FnlWorkspace *self, int height)
{
  fnl_panel_dock_set_folded (self->docks[FNL_PLACE_BOTTOM], !self->shows[FNL_PLACE_BOTTOM]);
  if (self->shows[FNL_PLACE_BOTTOM])
    restore_size (self->rows, height, "bottom-panels-height");
  else
    gtk_paned_set_position (self->rows, -1);
}

static void
set_shows (FnlWorkspace *self, FnlPanelPlace place, gboolean shows)
{
  gboolean folds = place == FNL_PLACE_BOTTOM && shows != self->shows[place];

  if (folds && !shows)
    save_size (self->rows, "bottom-panels-height");

  self->shows[place] = shows;
  if (folds)
    place_bottom_dock (self, gtk_widget_get_height (GTK_WIDGET (self)));
  if (shows)
    fnl_panel_dock_set_maximized (self->docks[FNL_N_PLACES - 1 - place], FALSE);

  update_layout (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[place + 1]);
}

/* Shows or hides a dock at the user's request, and saves that as a setting. Use set_shows() for
 * automatic changes, which are not saved. */
static void
choose_shows (FnlWorkspace *self, FnlPanelPlace place, gboolean shows)
{
  g_settings_set_boolean (fnl_settings_get (), properties[place + 1]->name, shows);
  set_shows (self, place, shows);
}

static FnlPanel *
get_panel (FnlWorkspace *self, const char *id)
{
  return fnl_panel_dock_get_panel (self->docks[FNL_PLACE_SIDE], id)
             ?: fnl_panel_dock_get_panel (self->docks[FNL_PLACE_BOTTOM], id);
}

GtkWidget *
fnl_workspace_get_timeline_view (FnlWorkspace *self)
{
  return adw_bin_get_child (self->timeline_slot);
}

void
fnl_workspace_show_panel (FnlWorkspace *self, const char *id)
{
  for (guint i = 0; i < FNL_N_PLACES; i++)
    if (fnl_panel_dock_show_panel (self->docks[i], id))
      choose_shows (self, i, TRUE);
}

/* Focuses the first area that accepts the focus, starting at @first and wrapping around. */
static gboolean
focus_area (FnlWorkspace *self, guint first)
{
  GtkWidget *areas[] = { adw_bin_get_child (self->timeline_slot),
                         GTK_WIDGET (self->docks[FNL_PLACE_SIDE]),
                         GTK_WIDGET (self->selection_panel),
                         GTK_WIDGET (self->docks[FNL_PLACE_BOTTOM]) };

  for (guint i = 0; i < G_N_ELEMENTS (areas); i++)
    {
      GtkWidget *area = areas[(first + i) % G_N_ELEMENTS (areas)];

      if (area != NULL && gtk_widget_is_visible (area) && gtk_widget_grab_focus (area))
        return TRUE;
    }

  return FALSE;
}

static gboolean
has_focus_within (gpointer widget)
{
  return (gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_FOCUS_WITHIN) != 0;
}

void
fnl_workspace_focus_next_area (FnlWorkspace *self)
{
  if (has_focus_within (self->timeline_slot))
    focus_area (self, 1);
  else if (has_focus_within (self->docks[FNL_PLACE_SIDE]))
    focus_area (self, 2);
  else
    focus_area (self, has_focus_within (self->selection_panel) ? 3 : 0);
}

void
fnl_workspace_toggle_maximized (FnlWorkspace *self)
{
  FnlPanelDock *bottom = self->docks[FNL_PLACE_BOTTOM];
  FnlPanelPlace place =
      self->shows[FNL_PLACE_BOTTOM]
              && (has_focus_within (bottom) || fnl_panel_dock_is_maximized (bottom))
          ? FNL_PLACE_BOTTOM
          : FNL_PLACE_SIDE;

  fnl_panel_dock_set_maximized (
      self->docks[place], !self->shows[place] || !fnl_panel_dock_is_maximized (self->docks[place]));
  set_shows (self, place, TRUE);
}

static gboolean
fnl_workspace_grab_focus (GtkWidget *widget)
{
  return focus_area (FNL_WORKSPACE (widget), 0);
}

static void
show_suitable_panel (FnlWorkspace *self, const FnlSession *session)
{
  gboolean is_taken[FNL_N_PLACES] = { FALSE };

  for (const FnlPanelInfo *info = fnl_panel_list; info->id != NULL; info++)
    {
      const FnlPanelClass *klass = FNL_PANEL_GET_CLASS (get_panel (self, info->id));

      if (!is_taken[info->place] && klass->suits != NULL && klass->suits (session))
        {
          is_taken[info->place] = fnl_panel_dock_show_panel (self->docks[info->place], info->id);
          if (is_taken[info->place])
            set_shows (self, info->place, TRUE);
        }
    }
}

static void
on_selection_changed (FnlWorkspace *self, FnlTimelineChange change)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);
  gboolean had_time = self->has_time;

  if ((change & FNL_CHANGE_SESSION) == 0 || session == NULL)
    return;

  for (guint i = 0; i < FNL_N_PLACES; i++)
    fnl_panel_dock_update_panels (self->docks[i], session);

  if (session->is_complete && self->settled_lineage != session->lineage)
    {
      self->settled_lineage = session->lineage;
      show_suitable_panel (self, session);
      fnl_timeline_show_first_screen (self->timeline);
    }

  self->has_time =
      !session->is_complete || session->n_tracks > 0 || fnl_range_length (session->extent) > 0;
  if (self->has_time != had_time)
    fnl_panel_dock_set_maximized (self->docks[FNL_PLACE_SIDE], !self->has_time);

  update_layout (self);
}

void
fnl_workspace_set_document (FnlWorkspace *self, FnlDocument *document)
{
  FnlTimeline *timeline = fnl_document_get_timeline (document);

  g_return_if_fail (self->timeline == NULL);

  self->timeline = timeline;
  adw_bin_set_child (self->timeline_slot, fnl_timeline_view_new (timeline));

  for (const FnlPanelInfo *info = fnl_panel_list; info->id != NULL; info++)
    fnl_panel_dock_add_panel (self->docks[info->place], info, document);

  g_object_set (self->selection_panel, "document", document, NULL);
  g_signal_connect_object (fnl_timeline_get_selection (timeline), "changed",
                           G_CALLBACK (on_selection_changed), self, G_CONNECT_SWAPPED);
}

static void
fnl_workspace_measure (GtkWidget *widget,
                       GtkOrientation orientation,
                       int for_size,
                       int *minimum,
                       int *natural,
                       int *minimum_baseline,
                       int *natural_baseline)
{
  gtk_widget_measure (GTK_WIDGET (FNL_WORKSPACE (widget)->columns), orientation, -1, minimum,
                      natural, NULL, NULL);
}

static void
fnl_workspace_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FnlWorkspace *self = FNL_WORKSPACE (widget);

  if (!self->has_restored_sizes)
    {
      self->has_restored_sizes = TRUE;
      restore_size (self->columns, width, "side-panels-width");
      restore_size (self->side, height, "selection-height");
      if (self->shows[FNL_PLACE_BOTTOM])
        restore_size (self->rows, height, "bottom-panels-height");
    }

  gtk_widget_allocate (GTK_WIDGET (self->columns), width, height, baseline, NULL);
}

static void
fnl_workspace_unmap (GtkWidget *widget)
{
  FnlWorkspace *self = FNL_WORKSPACE (widget);

  save_size (self->columns, "side-panels-width");
  save_size (self->side, "selection-height");
  if (self->shows[FNL_PLACE_BOTTOM])
    save_size (self->rows, "bottom-panels-height");

  GTK_WIDGET_CLASS (fnl_workspace_parent_class)->unmap (widget);
}

static void
fnl_workspace_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, FNL_WORKSPACE (object)->shows[id - 1]);
}

static void
fnl_workspace_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  choose_shows (FNL_WORKSPACE (object), id - 1, g_value_get_boolean (value));
}

static void
fnl_workspace_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), FNL_TYPE_WORKSPACE);

  G_OBJECT_CLASS (fnl_workspace_parent_class)->dispose (object);
}

static void
forward_to_panel (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *id = g_strndup (action, strcspn (action, "."));

  gtk_widget_activate_action_variant (GTK_WIDGET (get_panel (FNL_WORKSPACE (widget), id)), action,
                                      parameter);
}

static void
install_panel_actions (GtkWidgetClass *widget_class, const FnlPanelInfo *info)
{
  g_autoptr (GTypeClass) panel_class = g_type_class_ref (info->get_type ());
  g_autofree char *prefix = g_strconcat (info->id, ".", NULL);
  const GVariantType *type;
  const char *action, *property;
  GType owner;

  for (guint i = 0; gtk_widget_class_query_action (GTK_WIDGET_CLASS (panel_class), i, &owner,
                                                   &action, &type, &property);
       i++)
    if (g_str_has_prefix (action, prefix))
      {
        g_autofree char *signature = type != NULL ? g_variant_type_dup_string (type) : NULL;

        gtk_widget_class_install_action (widget_class, action, signature, forward_to_panel);
      }
}

static void
fnl_workspace_class_init (FnlWorkspaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = fnl_workspace_get_property;
  object_class->set_property = fnl_workspace_set_property;
  object_class->dispose = fnl_workspace_dispose;
  widget_class->focus = fnl_widget_pass_focus_on;
  widget_class->grab_focus = fnl_workspace_grab_focus;
  widget_class->measure = fnl_workspace_measure;
  widget_class->size_allocate = fnl_workspace_size_allocate;
  widget_class->unmap = fnl_workspace_unmap;

  properties[FNL_PLACE_SIDE + 1] =
      g_param_spec_boolean ("show-side-panels", NULL, NULL, TRUE, G_PARAM_READWRITE);
  properties[FNL_PLACE_BOTTOM + 1] =
      g_param_spec_boolean ("show-bottom-panels", NULL, NULL, TRUE, G_PARAM_READWRITE);
  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  for (const FnlPanelInfo *info = fnl_panel_list; info->id != NULL; info++)
    install_panel_actions (widget_class, info);

  g_type_ensure (FNL_TYPE_PANEL_DOCK);
  g_type_ensure (fnl_selection_panel_get_type ());

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "window/workspace.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlWorkspace, rows);
  gtk_widget_class_bind_template_child (widget_class, FnlWorkspace, columns);
  gtk_widget_class_bind_template_child (widget_class, FnlWorkspace, side);
  gtk_widget_class_bind_template_child (widget_class, FnlWorkspace, selection_panel);
  gtk_widget_class_bind_template_child (widget_class, FnlWorkspace, timeline_slot);
  gtk_widget_class_bind_template_child_full (widget_class, "side_dock", FALSE,
                                             G_STRUCT_OFFSET (FnlWorkspace, docks[FNL_PLACE_SIDE]));
  gtk_widget_class_bind_template_child_full (
      widget_class, "bottom_dock", FALSE, G_STRUCT_OFFSET (FnlWorkspace, docks[FNL_PLACE_BOTTOM]));
  gtk_widget_class_bind_template_callback (widget_class, update_layout);
}

static void
fnl_workspace_init (FnlWorkspace *self)
{
  self->settled_lineage = -1;
  self->has_time = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));

  for (guint i = 0; i < FNL_N_PLACES; i++)
    self->shows[i] = g_settings_get_boolean (fnl_settings_get (), properties[i + 1]->name);

  fnl_panel_dock_set_fold_action (self->docks[FNL_PLACE_BOTTOM], "win.show-bottom-panels");
  place_bottom_dock (self, 0);
  update_layout (self);
}
