#include "config.h"

#include "fnl-panel-dock.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-wrap-layout.h"
#include "widgets/fnl-gtk-basics.h"

typedef struct
{
  const FnlPanelInfo *info;
  FnlPanel *panel;
  GtkWidget *tab;
} Page;

struct _FnlPanelDock
{
  GtkBox parent_instance;

  GArray *pages;
  /* The id of the panel that the user last chose, even while it has no tab. */
  const char *chosen_id;
  gboolean maximized;
  FnlTimeline *timeline;

  GtkBox *tabs;
  GtkWidget *fold_button;
  GtkWidget *body;
  GtkWidget *scope;
  GtkLabel *scope_label;
  GtkWidget *clear_range_button;
  GtkButton *maximize_button;
  GtkStack *stack;
};

G_DEFINE_FINAL_TYPE (FnlPanelDock, fnl_panel_dock, GTK_TYPE_BOX)

enum
{
  PROP_MAXIMIZED = 1,
};

static Page *
get_page (FnlPanelDock *self, guint index)
{
  return &g_array_index (self->pages, Page, index);
}

/* The page of @id if it has a tab now. With a NULL @id, the first page that has one. */
static Page *
find_present_page (FnlPanelDock *self, const char *id)
{
  FNL_ARRAY_FOREACH (Page, page, self->pages)
    if (gtk_widget_get_visible (page->tab) && (id == NULL || g_str_equal (page->info->id, id)))
      return page;

  return NULL;
}

static const Page *
get_shown_page (FnlPanelDock *self)
{
  return find_present_page (self, gtk_stack_get_visible_child_name (self->stack));
}

static void
update_scope (FnlPanelDock *self)
{
  const Page *page = get_shown_page (self);
  FnlTimelineChange scope = page != NULL ? page->info->scope : 0;
  FnlSelection *selection = fnl_timeline_get_selection (self->timeline);
  guint n_hidden =
      scope & FNL_CHANGE_TRACKS ? fnl_timeline_count_hidden_tracks (self->timeline) : 0;
  g_autofree char *range = fnl_range_dup_title (fnl_selection_get_range (selection),
                                                fnl_selection_get_session (selection));
  g_autofree char *hidden =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "without %u hidden track",
                                    "without %u hidden tracks", n_hidden),
                       n_hidden);
  g_autofree char *text = g_strjoin (" · ", range, n_hidden > 0 ? hidden : NULL, NULL);

  gtk_label_set_text (self->scope_label, text);
  gtk_widget_set_visible (
      self->scope,
      scope != 0 && fnl_range_length (fnl_timeline_get_session (self->timeline)->extent) > 0);
  gtk_widget_set_child_visible (self->clear_range_button, fnl_selection_has_range (selection));
  fnl_widget_set_css_class (self->scope, "narrowed",
                            fnl_selection_has_range (selection) || n_hidden > 0);
}

static void
on_timeline_changed (FnlPanelDock *self, FnlTimelineChange change)
{
  if ((change & (FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS | FNL_CHANGE_SESSION))
      && fnl_timeline_get_session (self->timeline) != NULL)
    update_scope (self);
}

static void
on_clear_range (FnlPanelDock *self)
{
  fnl_selection_set_range (fnl_timeline_get_selection (self->timeline), FNL_RANGE_ALL);
}

static void
update_tabs (FnlPanelDock *self)
{
  const Page *shown = gtk_widget_get_visible (self->body) ? get_shown_page (self) : NULL;

  FNL_ARRAY_FOREACH (const Page, page, self->pages)
    gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (page->tab), page == shown);
}

static void
show_page (FnlPanelDock *self, const Page *page)
{
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (page->panel));
  update_tabs (self);
  update_scope (self);
}

void
fnl_panel_dock_set_fold_action (FnlPanelDock *self, const char *action)
{
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->fold_button), action);
  gtk_widget_set_visible (self->fold_button, TRUE);
}

void
fnl_panel_dock_set_folded (FnlPanelDock *self, gboolean folded)
{
  gtk_widget_set_visible (self->body, !folded);
  gtk_widget_set_visible (GTK_WIDGET (self->maximize_button), !folded);
  gtk_button_set_icon_name (GTK_BUTTON (self->fold_button),
                            folded ? "pan-up-symbolic" : "pan-down-symbolic");
  update_tabs (self);
}

gboolean
fnl_panel_dock_show_panel (FnlPanelDock *self, const char *id)
{
  const Page *page = find_present_page (self, id);

  if (page == NULL)
    return FALSE;

  self->chosen_id = page->info->id;
  show_page (self, page);

  return TRUE;
}

void
fnl_panel_dock_add_panel (FnlPanelDock *self, const FnlPanelInfo *info, FnlDocument *document)
{
  g_autofree char *tab_name = g_strconcat (info->id, "-tab", NULL);
  Page page = {
    .info = info,
    .panel = g_object_new (info->get_type (), "name", info->id, "document", document, NULL),
    .tab = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "name", tab_name, "label", _ (info->title),
                         "accessible-role", GTK_ACCESSIBLE_ROLE_TAB, "focus-on-click", FALSE,
                         "has-frame", FALSE, "visible", FALSE, "action-target",
                         g_variant_new_string (info->id), "action-name", "win.show-panel", NULL),
  };

  if (self->timeline == NULL)
    {
      self->timeline = fnl_document_get_timeline (document);
      g_signal_connect_object (self->timeline, "changed", G_CALLBACK (on_timeline_changed), self,
                               G_CONNECT_SWAPPED);
    }

  g_array_append_val (self->pages, page);
  gtk_box_append (self->tabs, page.tab);
  gtk_stack_add_named (self->stack, GTK_WIDGET (page.panel), info->id);
}

FnlPanel *
fnl_panel_dock_get_panel (FnlPanelDock *self, const char *id)
{
  return FNL_PANEL (gtk_stack_get_child_by_name (self->stack, id));
}

void
fnl_panel_dock_update_panels (FnlPanelDock *self, const FnlSession *session)
{
  gboolean has_changed = FALSE;
  const Page *shown;

  FNL_ARRAY_FOREACH (const Page, page, self->pages)
    {
      gboolean is_present = fnl_panel_is_present (page->panel, session);

      has_changed |= is_present != gtk_widget_get_visible (page->tab);
      gtk_widget_set_visible (page->tab, is_present);
    }

  if (!has_changed)
    return;

  shown = find_present_page (self, self->chosen_id) ?: find_present_page (self, NULL);
  if (shown != NULL)
    show_page (self, shown);
}

gboolean
fnl_panel_dock_is_empty (FnlPanelDock *self)
{
  return find_present_page (self, NULL) == NULL;
}

gboolean
fnl_panel_dock_is_maximized (FnlPanelDock *self)
{
  return self->maximized;
}

void
fnl_panel_dock_set_maximized (FnlPanelDock *self, gboolean maximized)
{
  if (self->maximized == maximized)
    return;

  self->maximized = maximized;
  gtk_button_set_icon_name (self->maximize_button,
                            maximized ? "view-restore-symbolic" : "view-fullscreen-symbolic");
  g_object_notify (G_OBJECT (self), "maximized");
}

static gboolean
fnl_panel_dock_grab_focus (GtkWidget *widget)
{
  FnlPanelDock *self = FNL_PANEL_DOCK (widget);
  const Page *page = get_shown_page (self);

  return page != NULL && gtk_widget_get_visible (self->body)
         && (gtk_widget_grab_focus (GTK_WIDGET (page->panel)) || gtk_widget_grab_focus (page->tab));
}

static void
on_step (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlPanelDock *self = FNL_PANEL_DOCK (widget);
  const Page *shown = get_shown_page (self);
  guint n_pages = self->pages->len;
  guint index;

  if (shown == NULL)
    return;

  index = shown - get_page (self, 0);
  do
    index = (index + n_pages + g_variant_get_int32 (parameter)) % n_pages;
  while (!fnl_panel_dock_show_panel (self, get_page (self, index)->info->id));

  gtk_widget_grab_focus (widget);
}

static void
fnl_panel_dock_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, FNL_PANEL_DOCK (object)->maximized);
}

static void
fnl_panel_dock_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  fnl_panel_dock_set_maximized (FNL_PANEL_DOCK (object), g_value_get_boolean (value));
}

static void
fnl_panel_dock_finalize (GObject *object)
{
  g_array_unref (FNL_PANEL_DOCK (object)->pages);

  G_OBJECT_CLASS (fnl_panel_dock_parent_class)->finalize (object);
}

static void
fnl_panel_dock_class_init (FnlPanelDockClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = fnl_panel_dock_get_property;
  object_class->set_property = fnl_panel_dock_set_property;
  object_class->finalize = fnl_panel_dock_finalize;
  widget_class->grab_focus = fnl_panel_dock_grab_focus;

  g_object_class_install_property (
      object_class, PROP_MAXIMIZED,
      g_param_spec_boolean ("maximized", NULL, NULL, FALSE, G_PARAM_READWRITE));

  gtk_widget_class_install_property_action (widget_class, "dock.maximize", "maximized");
  gtk_widget_class_install_action (widget_class, "dock.step", "i", on_step);

  gtk_widget_class_set_css_name (widget_class, "dock");
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "window/panel-dock.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, tabs);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, fold_button);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, body);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, scope);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, scope_label);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, clear_range_button);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, maximize_button);
  gtk_widget_class_bind_template_child (widget_class, FnlPanelDock, stack);
  gtk_widget_class_bind_template_callback (widget_class, on_clear_range);
}

static void
fnl_panel_dock_init (FnlPanelDock *self)
{
  self->pages = g_array_new (FALSE, FALSE, sizeof (Page));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (GTK_WIDGET (self->tabs), fnl_wrap_layout_new ());
}
