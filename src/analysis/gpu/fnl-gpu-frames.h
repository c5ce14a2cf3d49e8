/* Assigns GPU work to frames: by frame number if the trace gives one, else by when the work was
 * submitted, else by when it ran. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-query.h"

#define FNL_NO_FRAME G_MAXUINT64

typedef struct
{
  /* private */
  const FnlSession *session;
  FnlFrameKind kind;
  FnlIdMap indices;
} FnlGpuFrames;

void fnl_gpu_frames_init (FnlGpuFrames *self, const FnlSession *session);
void fnl_gpu_frames_clear (FnlGpuFrames *self);

/* The index of the frame that the batch @work belongs to, or FNL_NO_FRAME. */
guint64 fnl_gpu_frames_find_for_work (const FnlGpuFrames *self, const FnlGpuWork *work);

/* The index of the frame of the outermost pass @span, which starts at @start; or FNL_NO_FRAME. */
guint64 fnl_gpu_frames_find_for_span (const FnlGpuFrames *self, FnlSpanRef span, FnlTime start);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlGpuFrames, fnl_gpu_frames_clear)
