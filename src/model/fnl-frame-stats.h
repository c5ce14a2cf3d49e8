/* The frame-stat markers of a trace, as the game sent them. The analysis folds them into series. */

#pragma once

#include "fnl-heap.h"
#include "fnl-model-types.h"

G_BEGIN_DECLS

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
  FnlHeapRef text; /* in the session's heap */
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

typedef struct
{
  FnlPagedArray categories;  /* FnlStatCategory */
  FnlPagedArray definitions; /* FnlStatDefinition */
  FnlPagedArray markers;     /* FnlStatMarker, by time */
  FnlPagedArray events;      /* FnlStatEvent, by time */
  FnlPagedArray captures;    /* FnlStatCapture, by start */
  FnlPagedArray metadata;    /* FnlKeyValue, one for each key */
} FnlFrameStats;

G_END_DECLS
