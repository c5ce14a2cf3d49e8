/* A finding: what is selected and why it matters, as Markdown for an issue tracker or a chat. */

#pragma once

#include <gio/gio.h>

#include "fnl-item.h"

typedef struct
{
  FnlSession *session;
  const char *file_name; /* the trace's file name without its folder, or NULL */
  FnlRange range;        /* the selected range; the finding explains its longest frame */
  FnlItem item;          /* the selected item, or FNL_NO_ITEM */
  const char *wait_pattern;
  const char *const *notes; /* the user's notes to quote; NULL-terminated */
  const char *picture_name; /* the name of a picture file for the text to link to, or NULL */
  /* The user chose how frames are defined. A plain load would number them differently, so the
   * finding's command line gives times and not a frame number. */
  gboolean has_chosen_frames;
} FnlFinding;

/* The finding as Markdown, with text from the trace escaped. Blocks, and may run on any thread. */
char *fnl_finding_dup_markdown (const FnlFinding *self);
