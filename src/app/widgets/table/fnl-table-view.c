#include "config.h"

#include "fnl-table-view-private.h"
#include "widgets/fnl-gtk-basics.h"

G_DEFINE_FINAL_TYPE (FnlTableView, fnl_table_view, GTK_TYPE_WIDGET)

typedef enum
{
  PROP_TOOLS = 1,
  PROP_SHOW_TOOLBAR,
  PROP_MENU,
  PROP_SORT_COLUMN,
  PROP_SORT_DESCENDING,
  PROP_MAIN_COLUMN,
  PROP_MAIN_TITLE,
  PROP_ICONS_ACTIVATE,
  PROP_HIDDEN_COLUMNS,
  PROP_SPARE_COLUMNS,
  PROP_EXPANDED_DEPTH,
  PROP_PIN_FIRST_ROW,
  PROP_PLACEHOLDER,
  N_PROPERTIES,
} Property;

void
fnl_table_view_set_document (FnlTableView *self, FnlDocument *document)
{
  g_return_if_fail (FNL_IS_TABLE_VIEW (self) && FNL_IS_DOCUMENT (document));

  g_set_object (&self->document, document);
  fnl_table_view_update_actions (self);
}

void
fnl_table_view_set_style_func (FnlTableView *self, FnlCellStyleFunc func, gpointer data)
{
  self->style_func = func;
  self->style_data = data;
}

gboolean
fnl_table_view_get_cell_bounds (FnlTableView *self,
                                guint row,
                                guint column,
                                graphene_rect_t *bounds)
{
  GtkWidget *widget =
      row == FNL_TABLE_NO_ROW ? self->header : fnl_table_view_find_row_widget (self, row);
  FnlColumnIter iter;

  if (widget == NULL || !gtk_widget_get_mapped (widget)
      || !gtk_widget_compute_bounds (widget, GTK_WIDGET (self), bounds))
    return FALSE;

  fnl_column_iter_init (&iter, self);
  while (fnl_column_iter_next (&iter))
    if (iter.column == column)
      {
        int right = MIN (iter.place.x + iter.place.width, gtk_widget_get_width (GTK_WIDGET (self)));

        bounds->origin.x = MAX (iter.place.x, iter.place.clip_x);
        bounds->size.width = right - bounds->origin.x;

        return bounds->size.height > 0;
      }

  return FALSE;
}

static gboolean
fnl_table_view_grab_focus (GtkWidget *widget)
{
  FnlTableView *self = FNL_TABLE_VIEW (widget);

  return gtk_widget_child_focus (GTK_WIDGET (self->list), GTK_DIR_TAB_FORWARD)
         || gtk_widget_grab_focus (self->header);
}

/* Makes Tab stop at the toolbar, the headings and just one row. GTK's default handler would go
 * through every row, and call grab_focus both on the way in and on the way out. */
static gboolean
fnl_table_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  FnlTableView *self = FNL_TABLE_VIEW (widget);
  const GtkWidget *from = gtk_widget_get_focus_child (widget);

  if (direction == GTK_DIR_TAB_FORWARD)
    {
      if (from == NULL || from == self->toolbar)
        return gtk_widget_child_focus (self->toolbar, direction)
               || gtk_widget_grab_focus (self->header);

      return from == self->header && gtk_widget_child_focus (GTK_WIDGET (self->list), direction);
    }

  if (direction == GTK_DIR_TAB_BACKWARD)
    {
      if (from == self->toolbar || from == self->header)
        return gtk_widget_child_focus (self->toolbar, direction);

      return gtk_widget_grab_focus (from == NULL ? widget : self->header);
    }

  return GTK_WIDGET_CLASS (fnl_table_view_parent_class)->focus (widget, direction);
}

static void
set_hidden_columns (FnlTableView *self, const char *const *keys)
{
  g_hash_table_remove_all (self->hidden_keys);
  for (; keys != NULL && *keys != NULL; keys++)
    g_hash_table_add (self->hidden_keys, g_strdup (*keys));

  fnl_table_view_update_columns (self);
}

static void
replace_string (char **string, const GValue *value)
{
  char *copy = g_value_dup_string (value);

  g_free (*string);
  *string = copy;
}

static void
fnl_table_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FnlTableView *self = FNL_TABLE_VIEW (object);

  switch (id)
    {
    case PROP_TOOLS:
      adw_bin_set_child (self->tools, g_value_get_object (value));
      gtk_widget_set_visible (GTK_WIDGET (self->tools), TRUE);
      break;
    case PROP_SHOW_TOOLBAR:
      gtk_widget_set_visible (self->toolbar, g_value_get_boolean (value));
      break;
    case PROP_MENU:
      g_menu_prepend_section (self->context_menu, NULL, g_value_get_object (value));
      break;
    case PROP_SORT_COLUMN:
      replace_string (&self->sort_key, value);
      fnl_table_view_sort_again (self);
      break;
    case PROP_SORT_DESCENDING:
      self->descending = g_value_get_boolean (value);
      fnl_table_view_sort_again (self);
      break;
    case PROP_MAIN_COLUMN:
      replace_string (&self->main_key, value);
      break;
    case PROP_MAIN_TITLE:
      replace_string (&self->main_title, value);
      break;
    case PROP_ICONS_ACTIVATE:
      self->icons_activate = g_value_get_boolean (value);
      break;
    case PROP_SPARE_COLUMNS:
      g_strfreev (self->spare_keys);
      self->spare_keys = g_value_dup_boxed (value);
      break;
    case PROP_HIDDEN_COLUMNS:
      set_hidden_columns (self, g_value_get_boxed (value));
      break;
    case PROP_EXPANDED_DEPTH:
      fnl_table_view_set_expanded_depth (self, g_value_get_uint (value));
      break;
    case PROP_PIN_FIRST_ROW:
      self->pin_first_row = g_value_get_boolean (value);
      break;
    case PROP_PLACEHOLDER:
      fnl_table_view_set_placeholder (self, g_value_get_string (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
fnl_table_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  FnlTableView *self = FNL_TABLE_VIEW (object);

  if (id == PROP_SORT_COLUMN)
    g_value_set_string (value, self->sort_key);
  else if (id == PROP_SORT_DESCENDING)
    g_value_set_boolean (value, self->descending);
  else
    {
      g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->hidden_keys, NULL);

      g_value_set_boxed (value, keys);
    }
}

static void
fnl_table_view_dispose (GObject *object)
{
  FnlTableView *self = FNL_TABLE_VIEW (object);

  fnl_worker_cancel (self->worker);
  if (self->horizontal != NULL)
    g_signal_handlers_disconnect_by_data (self->horizontal, self);

  gtk_widget_dispose_template (GTK_WIDGET (self), FNL_TYPE_TABLE_VIEW);
  fnl_widget_remove_children (self);

  G_OBJECT_CLASS (fnl_table_view_parent_class)->dispose (object);
}

static void
fnl_table_view_finalize (GObject *object)
{
  FnlTableView *self = FNL_TABLE_VIEW (object);

  fnl_worker_free (self->worker);
  g_clear_pointer (&self->table, fnl_table_unref);
  g_object_unref (self->model);
  g_clear_object (&self->document);
  g_free (self->sort_key);
  g_free (self->main_key);
  g_free (self->main_title);
  g_free (self->placeholder);
  g_hash_table_unref (self->toggled);
  g_hash_table_unref (self->hidden_keys);
  g_strfreev (self->spare_keys);
  g_hash_table_unref (self->widths);
  g_hash_table_unref (self->user_widths);
  g_array_unref (self->shown);

  G_OBJECT_CLASS (fnl_table_view_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *object_class)
{
  static GParamSpec *properties[N_PROPERTIES];

  properties[PROP_TOOLS] =
      g_param_spec_object ("tools", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE);
  properties[PROP_SHOW_TOOLBAR] =
      g_param_spec_boolean ("show-toolbar", NULL, NULL, TRUE, G_PARAM_WRITABLE);
  properties[PROP_MENU] =
      g_param_spec_object ("menu", NULL, NULL, G_TYPE_MENU_MODEL, G_PARAM_WRITABLE);
  properties[PROP_SORT_COLUMN] =
      g_param_spec_string ("sort-column", NULL, NULL, NULL, G_PARAM_READWRITE);
  properties[PROP_SORT_DESCENDING] =
      g_param_spec_boolean ("sort-descending", NULL, NULL, FALSE, G_PARAM_READWRITE);
  properties[PROP_MAIN_COLUMN] =
      g_param_spec_string ("main-column", NULL, NULL, NULL, G_PARAM_WRITABLE);
  properties[PROP_MAIN_TITLE] =
      g_param_spec_string ("main-title", NULL, NULL, NULL, G_PARAM_WRITABLE);
  properties[PROP_ICONS_ACTIVATE] =
      g_param_spec_boolean ("icons-activate", NULL, NULL, FALSE, G_PARAM_WRITABLE);
  properties[PROP_HIDDEN_COLUMNS] =
      g_param_spec_boxed ("hidden-columns", NULL, NULL, G_TYPE_STRV, G_PARAM_READWRITE);
  properties[PROP_SPARE_COLUMNS] =
      g_param_spec_boxed ("spare-columns", NULL, NULL, G_TYPE_STRV, G_PARAM_WRITABLE);
  properties[PROP_EXPANDED_DEPTH] =
      g_param_spec_uint ("expanded-depth", NULL, NULL, 0, G_MAXUINT, G_MAXUINT, G_PARAM_WRITABLE);
  properties[PROP_PIN_FIRST_ROW] =
      g_param_spec_boolean ("pin-first-row", NULL, NULL, FALSE, G_PARAM_WRITABLE);
  properties[PROP_PLACEHOLDER] =
      g_param_spec_string ("placeholder", NULL, NULL, NULL, G_PARAM_WRITABLE);

  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
fnl_table_view_class_init (FnlTableViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GType type = G_TYPE_FROM_CLASS (klass);

  object_class->get_property = fnl_table_view_get_property;
  object_class->set_property = fnl_table_view_set_property;
  object_class->dispose = fnl_table_view_dispose;
  object_class->finalize = fnl_table_view_finalize;
  widget_class->grab_focus = fnl_table_view_grab_focus;
  widget_class->focus = fnl_table_view_focus;

  install_properties (object_class);

  g_signal_new ("row-selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_UINT);
  g_signal_new ("row-activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_UINT);
  g_signal_new ("updated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (FNL_TYPE_TABLE_HEADER);

  gtk_widget_class_set_css_name (widget_class, "tableview");
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "widgets/table-view.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, toolbar);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, filter);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, tools);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, columns_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, header);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, horizontal);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, list);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, placeholder_label);
  gtk_widget_class_bind_template_child (widget_class, FnlTableView, context_menu);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_grab_focus);
  gtk_widget_class_bind_template_callback (widget_class, fnl_table_view_sort_again);
  gtk_widget_class_bind_template_callback (widget_class, fnl_table_view_set_up_item);
  fnl_table_view_class_install_actions (widget_class);
}

static void
fnl_table_view_init (FnlTableView *self)
{
  self->hidden_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->widths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->user_widths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->shown = g_array_new (FALSE, FALSE, sizeof (FnlShownColumn));

  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_table_view_init_rows (self);
  fnl_table_view_update_actions (self);

  gtk_menu_button_set_create_popup_func (self->columns_button,
                                         fnl_table_view_create_columns_popover, self, NULL);
  g_signal_connect_swapped (self->horizontal, "changed", G_CALLBACK (fnl_table_view_redraw), self);
  g_signal_connect_swapped (self->horizontal, "changed", G_CALLBACK (fnl_table_view_fit_columns),
                            self);
  g_signal_connect_swapped (self->horizontal, "value-changed", G_CALLBACK (fnl_table_view_redraw),
                            self);
}
