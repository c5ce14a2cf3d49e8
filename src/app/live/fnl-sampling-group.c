#include "config.h"

#include "fnl-sampling-group.h"

#include "fnl-settings.h"
#include "sampling/fnl-sampler.h"

#define RATE_STEP 250

struct _FnlSamplingGroup
{
  AdwPreferencesGroup parent_instance;

  AdwComboRow *sample_method;
  GtkWidget *rate_row;
  GtkSpinButton *sample_rate;
};

G_DEFINE_FINAL_TYPE (FnlSamplingGroup, fnl_sampling_group, ADW_TYPE_PREFERENCES_GROUP)

gboolean
fnl_sampling_settings_create_sampler (FnlInstrument **sampler, GError **error)
{
  FnlSamplingMethod method = g_settings_get_enum (fnl_settings_get (), "sample-method");

  *sampler = method != FNL_SAMPLING_OFF ? fnl_sampler_new (
                 method, g_settings_get_uint (fnl_settings_get (), "sample-rate"), error)
                                        : NULL;
  return *sampler != NULL || method == FNL_SAMPLING_OFF;
}

void
fnl_sampling_group_commit (FnlSamplingGroup *self)
{
  gtk_spin_button_update (self->sample_rate);
}

static void
on_method_chosen (FnlSamplingGroup *self)
{
  FnlSamplingMethod method = adw_combo_row_get_selected (self->sample_method);

  g_settings_set_enum (fnl_settings_get (), "sample-method", method);
  gtk_widget_set_sensitive (self->rate_row, method != FNL_SAMPLING_OFF);
}

static void
fnl_sampling_group_class_init (FnlSamplingGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "live/sampling-group.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlSamplingGroup, sample_method);
  gtk_widget_class_bind_template_child (widget_class, FnlSamplingGroup, rate_row);
  gtk_widget_class_bind_template_child (widget_class, FnlSamplingGroup, sample_rate);
}

static void
fnl_sampling_group_init (FnlSamplingGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  gtk_spin_button_set_range (self->sample_rate, FNL_MIN_SAMPLE_RATE, FNL_MAX_SAMPLE_RATE);
  gtk_spin_button_set_increments (self->sample_rate, RATE_STEP, FNL_DEFAULT_SAMPLE_RATE);
  g_settings_bind (fnl_settings_get (), "sample-rate", self->sample_rate, "value",
                   G_SETTINGS_BIND_DEFAULT | G_SETTINGS_BIND_NO_SENSITIVITY);

  g_signal_connect_swapped (self->sample_method, "notify::selected", G_CALLBACK (on_method_chosen),
                            self);
  adw_combo_row_set_selected (self->sample_method,
                              g_settings_get_enum (fnl_settings_get (), "sample-method"));
}
