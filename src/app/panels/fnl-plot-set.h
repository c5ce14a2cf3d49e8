/* The plots that a panel has put on the timeline. Their data is computed off the main thread, and
 * again for each snapshot of a live session. Opening another trace removes them all.
 *
 * Each plot has a subject: a GVariant that tells the panel's FnlPlotFuncs what to plot. */

#pragma once

#include "fnl-panel.h"

typedef struct
{
  const char *name; /* the dictionary key of these plots in a saved view */
  const char *subject_type;

  /* Restores a plot from a saved view. Returns the plot's key, or NULL if @session has nothing that
   * matches @subject. It may replace @subject with one that is updated for @session. */
  char *(*revive) (const FnlSession *session, GVariant **subject);

  /* Runs on another thread, once for all @subjects. A NULL result leaves the plots unchanged. */
  gpointer (*compute) (FnlSession *session,
                       const GPtrArray *subjects,
                       guint choice,
                       GCancellable *cancellable);
  GDestroyNotify free_result;

  /* Plots @subject by calling fnl_timeline_set_plot() with @key. @result is from `compute`, and
   * @index is the subject's place among those that `compute` was given. */
  void (*show) (FnlTimeline *timeline,
                const char *key,
                GVariant *subject,
                gpointer result,
                guint index);

  /* Optional: whether the flight recorder has dropped @subject for good. */
  gboolean (*is_lost) (FnlTimeline *timeline, GVariant *subject);
} FnlPlotFuncs;

typedef struct _FnlPlotSet FnlPlotSet;

/* The set belongs to @panel, and is freed with it. */
FnlPlotSet *fnl_plot_set_new (FnlPanel *panel, const FnlPlotFuncs *funcs);

/* Adds the plot named @key, or removes it if it exists. Sinks the floating @subject. */
void fnl_plot_set_toggle (FnlPlotSet *self, const char *key, GVariant *subject);

/* Sets the value that `compute` gets as @choice, and computes all plots again. A new trace resets
 * it to 0. */
void fnl_plot_set_choose (FnlPlotSet *self, guint choice);
