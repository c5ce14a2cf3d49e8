/* The reader of .tracy files.
 *
 * The content has no index and no lengths, only nested lists of records whose fields vary with the
 * version. Tables of steps describe it, and fnl-tracy-file.c interprets them. That can stop at any
 * byte and resume with the next chunk, and never allocates memory by a count from the file. */

#pragma once

#include "fnl-basics.h"
#include "fnl-tracy-container.h"
#include "io/fnl-carry.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/mapping/fnl-tracy-trace.h"

#define FNL_TRACY_VERSION(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))

/* The time that Tracy stores for something that never happened, such as an open zone's end. */
#define FNL_TRACY_NEVER (-1)

#define FNL_TRACY_MAX_LIST_DEPTH 4

typedef struct _FnlTracyFile FnlTracyFile;

typedef enum
{
  FNL_TRACY_STEP_STOP,   /* ends a table */
  FNL_TRACY_STEP_RECORD, /* passes `size` bytes to `read` */
  /* Passes FnlTracyFile.size bytes to `read`, and then skips FnlTracyFile.excess bytes. */
  FNL_TRACY_STEP_BYTES,
  /* Repeats the steps up to its END, and resets FnlTracyFile.clock. The count is read from the file
   * or, if `size` is 0, taken from FnlTracyFile.count. */
  FNL_TRACY_STEP_LIST,
  FNL_TRACY_STEP_END,  /* ends the steps that a list repeats */
  FNL_TRACY_STEP_TREE, /* calls `walk` to read a tree of zones */
} FnlTracyStepKind;

typedef struct
{
  FnlTracyStepKind kind;
  guint size;
  void (*read) (FnlTracyFile *self, const guint8 *data); /* or NULL to skip the bytes */
  guint32 since;                                         /* the first version that has the step */
  guint32 before; /* the first version that no longer has the step, or 0 */

  /* Reads complete records, and moves @cursor past them. Returns TRUE at the end of the tree. */
  gboolean (*walk) (FnlTracyFile *self, const guint8 **cursor, const guint8 *end);

  guint partner; /* set at run time: the index of a LIST's END, or of an END's LIST */
} FnlTracyStep;

#define RECORD(size_, ...)                                                                         \
  {                                                                                                \
    FNL_TRACY_STEP_RECORD, .size = (size_), __VA_ARGS__                                            \
  }
#define CALL(func) RECORD (0, func)
#define BYTES(...)                                                                                 \
  {                                                                                                \
    FNL_TRACY_STEP_BYTES, 0, __VA_ARGS__                                                           \
  }
#define TEXT(func) RECORD (8, fnl_tracy_file_read_length), BYTES (func)
#define LIST(...)                                                                                  \
  {                                                                                                \
    FNL_TRACY_STEP_LIST, 8, __VA_ARGS__                                                            \
  }
#define COUNTED_LIST                                                                               \
  {                                                                                                \
    FNL_TRACY_STEP_LIST                                                                            \
  }
#define END(...)                                                                                   \
  {                                                                                                \
    FNL_TRACY_STEP_END, 0, __VA_ARGS__                                                             \
  }
#define LIST_OF(size_, func) LIST (), RECORD (size_, func), END ()
#define TREE(func)                                                                                 \
  {                                                                                                \
    FNL_TRACY_STEP_TREE, .walk = (func)                                                            \
  }
#define STOP                                                                                       \
  {                                                                                                \
    FNL_TRACY_STEP_STOP                                                                            \
  }
#define SINCE(...) .since = FNL_TRACY_VERSION (__VA_ARGS__)
#define BEFORE(...) .before = FNL_TRACY_VERSION (__VA_ARGS__)

typedef struct
{
  const char *name; /* `name`, `function` and `file` may each be NULL */
  const char *function;
  const char *file;
  guint32 line;
} FnlTracySource;

/* One module of the reader: the steps for consecutive sections of the file, and their callbacks. */
typedef struct
{
  const FnlTracyStep *steps;
  void (*init) (FnlTracyFile *self);
  void (*finish) (
      FnlTracyFile *self); /* passes on the part's buffered data, wherever the input stopped */
  void (*clear) (FnlTracyFile *self);
} FnlTracyFilePart;

/* The modules of the reader, in the order of their sections in the file. */
extern const FnlTracyFilePart fnl_tracy_header_part;
extern const FnlTracyFilePart fnl_tracy_names_part;
extern const FnlTracyFilePart fnl_tracy_threads_part;
extern const FnlTracyFilePart fnl_tracy_gpu_part;
extern const FnlTracyFilePart fnl_tracy_counters_part;
extern const FnlTracyFilePart fnl_tracy_system_part;

struct _FnlTracyFile
{
  FnlBuilder *builder;
  FnlTracyTrace *trace;
  FnlTracyContainer *container;
  FnlCarry carry;
  GError *error;
  guint32 version;
  FnlTime last_time; /* the time at which the capture ends */

  /* The reader's position in the table of steps. */
  GArray *steps; /* FnlTracyStep for the file's version; NULL until that is known */
  guint step;
  guint64 n_left[FNL_TRACY_MAX_LIST_DEPTH];
  guint list_depth;
  guint64 n_to_skip;
  gboolean has_surplus;

  /* Values that one step leaves for the next. */
  guint64 count;
  gsize size;
  guint64 excess;
  gint64 clock; /* the sum of the time deltas since the latest list began */

  struct _FnlTracyHeader *header;
  struct _FnlTracyNames *names;
  struct _FnlTracyThreads *threads;
  struct _FnlTracyGpu *gpu;
  struct _FnlTracyCounters *counters;
  struct _FnlTracySystem *system;
};

/* Reads a text's length: `self->size` bytes of it are kept, and `self->excess` are skipped. */
void fnl_tracy_file_read_length (FnlTracyFile *self, const guint8 *data);

/* Reads a time delta, adds it to @clock and returns that, or FNL_TIME_NONE for FNL_TRACY_NEVER. */
static inline FnlTime
fnl_tracy_file_take_time (gint64 *clock, const guint8 **cursor)
{
  return fnl_tracy_advance (clock, fnl_tracy_take (cursor, 8)) == FNL_TRACY_NEVER ? FNL_TIME_NONE
                                                                                  : *clock;
}

static inline FnlSlice
fnl_tracy_file_slice (const char *text)
{
  return text != NULL ? fnl_slice (text) : FNL_SLICE_EMPTY;
}

/* fnl-tracy-file-names.c. A look-up gives NULL, or 0, if the file lacks the entry. A file refers to
 * a text by its index plus 1, by the game's pointer, or by a "reference" that may be either. */
const char *fnl_tracy_file_find_indexed (FnlTracyFile *self, guint32 index);
const char *fnl_tracy_file_find_pointed (FnlTracyFile *self, guint64 pointer);
const char *fnl_tracy_file_take_reference (FnlTracyFile *self, const guint8 **cursor);
const FnlTracySource *fnl_tracy_file_find_source (FnlTracyFile *self, guint16 location);
const char *fnl_tracy_file_find_foreign_name (FnlTracyFile *self, guint64 thread);
guint64 fnl_tracy_file_find_machine_thread (FnlTracyFile *self, guint16 index);

/* Returns an array of the timers of @kind, indexed by source location. For an entry that is still
 * FNL_ID_NONE, call fnl_tracy_file_add_timer(). */
const FnlTimerId *fnl_tracy_file_get_timers (FnlTracyFile *self, FnlTrackKind kind);
FnlTimerId fnl_tracy_file_add_timer (FnlTracyFile *self, FnlTrackKind kind, guint16 location);

/* fnl-tracy-file-system.c. Buffers a sample, since its stack comes later in the file. */
void fnl_tracy_file_keep_sample (FnlTracyFile *self,
                                 FnlTracyThread *thread,
                                 FnlTime time,
                                 guint32 stack,
                                 gboolean is_sleep);
