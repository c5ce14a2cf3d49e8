/* Every panel, in the order of the tabs. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_PLACE_SIDE,
  FNL_PLACE_BOTTOM,
  FNL_N_PLACES,
} FnlPanelPlace;

typedef struct
{
  const char *id;    /* also the name of its widget; that of its tab ends in "-tab" */
  const char *title; /* marked with N_() */
  FnlPanelPlace place;
  GType (*get_type) (void);
} FnlPanelInfo;

/* Ends with an entry whose id is NULL. */
extern const FnlPanelInfo fnl_panel_list[];

G_END_DECLS
