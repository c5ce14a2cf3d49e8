/* The pipeline statistics of each GPU pass. */

#pragma once

#include "fnl-pass-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_PIPELINE_PANEL (fnl_pipeline_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlPipelinePanel, fnl_pipeline_panel, FNL, PIPELINE_PANEL, FnlPassPanel)

G_END_DECLS
