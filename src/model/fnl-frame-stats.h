/* A trace's frame-stat records as the game sent them. The analysis turns them into series. */

#pragma once

#include "fnl-blob-arena.h"
#include "fnl-model-types.h"

/* The columns of a frame log are stored as counters in this group, and not as FnlStatMarkers. A
 * counter gets a value at the start of each frame in which its column changes. */
#define FNL_FRAME_LOG_GROUP "Frame log"

/* If a frame log's rows are periodic readings and not frames, the session has no frames. The column
 * with this name then holds each row's frame time, in milliseconds. */
#define FNL_SAMPLED_FRAME_TIME "Sampled frame time"

typedef struct
{
  gint32 index;
  const char *name;
} FnlStatCategory;

typedef struct
{
  guint64 id;
  const char *name;
  gint32 category;
  gboolean is_inline;
} FnlStatDefinition;

typedef enum
{
  FNL_STAT_BEGIN,
  FNL_STAT_END,
  FNL_STAT_BEGIN_EXCLUSIVE,
  FNL_STAT_END_EXCLUSIVE,
  FNL_STAT_SET,
  FNL_STAT_MIN,
  FNL_STAT_MAX,
  FNL_STAT_ACCUMULATE,
} FnlStatOperation;

typedef struct
{
  FnlTime time;
  guint64 stat;
  union
  {
    gint64 int_value;
    double float_value;
  };
  FnlTrackId track;
  guint8 operation; /* FnlStatOperation */
  guint8 is_float;
} FnlStatMarker;

typedef struct
{
  FnlTime time;
  FnlBlobRef text; /* read it with fnl_session_get_text() */
  FnlTrackId track;
  gint32 category;
} FnlStatEvent;

typedef struct
{
  FnlTime start;
  FnlTime end; /* or FNL_TIME_NONE */
  const char *name;
  FnlTrackId render_thread; /* or FNL_ID_NONE */
  FnlTrackId rhi_thread;    /* or FNL_ID_NONE */
  gboolean wants_counts;
} FnlStatCapture;

typedef struct
{
  const char *key;
  const char *value;
} FnlKeyValue;

/* A swap chain of a frame log. A log may have several, and a session holds the frames of one. */
typedef struct
{
  const char *selector; /* "NAME:PID:SWAPCHAIN", the read option that selects this swap chain */
  guint64 n_frames;
  gboolean is_chosen;
} FnlSwapChain;

typedef struct
{
  FnlPagedArray categories;  /* FnlStatCategory */
  FnlPagedArray definitions; /* FnlStatDefinition */
  FnlPagedArray markers;     /* FnlStatMarker, by time */
  FnlPagedArray events;      /* FnlStatEvent, by time */
  FnlPagedArray captures;    /* FnlStatCapture, by start */
  FnlPagedArray metadata;    /* FnlKeyValue, one for each key */
  FnlPagedArray swap_chains; /* FnlSwapChain, by descending frame count */
} FnlFrameStats;
