#pragma once

#include "fnl-test-flight.h"

G_BEGIN_DECLS

/* A game of one kind of stream. */
typedef struct
{
  gpointer (*create) (const FnlTestFlightPlan *plan);

  /* The bytes that it sends for the frame @number, which counts from 0. */
  GBytes *(*play_frame) (gpointer game, guint number);

  void (*destroy) (gpointer game);
} FnlTestGameClass;

extern const FnlTestGameClass fnl_test_fenceline_game;
extern const FnlTestGameClass fnl_test_unreal_game;

static inline gboolean
fnl_plan_has_fresh (const FnlTestFlightPlan *plan, FnlFreshKind kind)
{
  return (plan->fresh_kinds >> kind & 1) != 0;
}

G_END_DECLS
