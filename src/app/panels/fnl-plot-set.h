/* The plots that a panel has put on the timeline. Their data is computed off the main thread, and
 * again for each snapshot of a live session. Another trace removes them all.
 *
 * Each plot has a subject: a GVariant that tells the panel's functions what to plot. */

#pragma once

#include "fnl-panel.h"

typedef struct
{
  const char *name; /* under which a saved view holds the subjects */
  const char *subject_type;

  /* Returns the key for a @subject from a saved view, which it may replace; or NULL if @session has
   * no such thing. */
  char *(*revive) (const FnlSession *session, GVariant **subject);

  /* Runs on another thread, once for all @subjects. A result of NULL leaves the plots as they are.
   */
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

/* Adds the plot named @key, or removes it if it is there. Takes @subject, which is floating. */
void fnl_plot_set_toggle (FnlPlotSet *self, const char *key, GVariant *subject);

/* Computes all plots again, and passes @choice to `compute`. It is 0 for a new trace. */
void fnl_plot_set_choose (FnlPlotSet *self, guint choice);
