/* A finding: what is selected and why it matters, as Markdown for an issue tracker or a chat. */

#pragma once

#include <gio/gio.h>

#include "fnl-item.h"

typedef struct
{
  FnlSession *session;
  const char *file_name; /* without its folder; or NULL */
  FnlRange range;        /* whose longest frame is explained */
  FnlItem item;          /* or FNL_NO_ITEM */
  const char *wait_pattern;
  const char *const *notes; /* ends with NULL */
  const char *picture_name; /* a file beside the text, or NULL */
  /* The frames come from a read option, so their numbers differ in a plain load. */
  gboolean has_chosen_frames;
} FnlFinding;

/* The finding as Markdown, with text from the trace escaped. Blocks, and may run on any thread. */
char *fnl_finding_dup_markdown (const FnlFinding *self);
