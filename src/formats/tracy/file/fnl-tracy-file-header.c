/* The start of a .tracy file: the program, its crash, its frames and its sections. These refer to
 * texts that come later in the file, so they are buffered until the end. */

#include "config.h"

#include "fnl-tracy-file-private.h"

#define VSYNC_BIT (G_GUINT64_CONSTANT (1) << 63)

typedef struct
{
  guint64 name;
  gboolean is_continuous;
  guint first_frame;
} FrameSet;

typedef struct
{
  FnlRange range;
  guint32 text;
  guint16 category;
} Section;

typedef struct _FnlTracyHeader
{
  guint64 pid;
  gboolean is_on_demand;
  GString *program;

  guint64 crash_thread;
  FnlTime crash_time;
  guint64 crash_text;

  GArray *sets;   /* FrameSet */
  GArray *frames; /* FnlRange: the frames of all sets, set after set */

  guint16 category;
  GArray *sections;   /* Section */
  GArray *categories; /* Section: only its `category` and `text`, which is the name */
} Header;

static void
read_clock (FnlTracyFile *self, const guint8 *data)
{
  data += 16; /* skip the timer's resolution and scale */
  self->last_time = (FnlTime) fnl_tracy_take (&data, 8);
  /* The number of frames before the viewer connected, which only an on-demand client has. */
  self->header->is_on_demand = fnl_tracy_take (&data, 8) != 0;
  self->header->pid = fnl_tracy_take (&data, 8);
  fnl_tracy_set_sampling_period (self->trace, (FnlTime) fnl_tracy_take (&data, 8));
}

static void
read_on_demand (FnlTracyFile *self, const guint8 *data)
{
  self->header->is_on_demand = *data != 0;
}

static void
read_program (FnlTracyFile *self, const guint8 *data)
{
  g_string_append_len (self->header->program, (const char *) data, (gssize) self->size);
}

static void
read_start (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_set_program (self->trace, fnl_slice_from_string (self->header->program),
                         self->header->pid, fnl_read_le (data, 8));
}

static void
read_host (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_set_host (self->trace, (FnlSlice){ (const char *) data, self->size });
}

static void
skip_cpu (FnlTracyFile *self, const guint8 *data)
{
  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_CPU_TOPOLOGY, 1);
}

static void
read_crash (FnlTracyFile *self, const guint8 *data)
{
  self->header->crash_thread = fnl_tracy_take (&data, 8);
  self->header->crash_time = (FnlTime) fnl_tracy_take (&data, 8);
  self->header->crash_text = fnl_tracy_take (&data, 8);
}

static void
read_frame_set (FnlTracyFile *self, const guint8 *data)
{
  FrameSet set = { fnl_read_le (data, 8), data[8] != 0, self->header->frames->len };

  g_array_append_val (self->header->sets, set);
}

static gboolean
is_continuous (const Header *header)
{
  return g_array_index (header->sets, FrameSet, header->sets->len - 1).is_continuous;
}

static void
measure_frame (FnlTracyFile *self, const guint8 *data)
{
  self->size = is_continuous (self->header) ? 12 : 20;
}

static void
read_frame (FnlTracyFile *self, const guint8 *data)
{
  FnlRange frame = { fnl_tracy_file_take_time (&self->clock, &data), FNL_TIME_NONE };

  if (!is_continuous (self->header))
    frame.end = fnl_tracy_file_take_time (&self->clock, &data);
  g_array_append_val (self->header->frames, frame);
}

static void
read_category (FnlTracyFile *self, const guint8 *data)
{
  self->header->category = fnl_read_le (data, 2);
}

static FnlTime
take_short_time (const guint8 **cursor)
{
  guint64 time = fnl_tracy_take (cursor, 6);

  return time >> 47 != 0 ? FNL_TIME_NONE : (FnlTime) time;
}

static void
read_section (FnlTracyFile *self, const guint8 *data)
{
  Section section = { .category = self->header->category };

  section.range.start = take_short_time (&data);
  section.range.end = take_short_time (&data);
  section.text = fnl_tracy_take (&data, 3);
  g_array_append_val (self->header->sections, section);
}

static void
read_category_name (FnlTracyFile *self, const guint8 *data)
{
  Section name = { .category = fnl_read_le (data, 2), .text = fnl_read_le (data + 2, 3) };

  g_array_append_val (self->header->categories, name);
}

/* clang-format off */
static const FnlTracyStep steps[] = {
  RECORD (8, NULL, BEFORE (0, 12, 3)), /* skip the cost of an event */
  RECORD (65, read_clock),
  RECORD (1, read_on_demand, SINCE (0, 9, 2)),
  TEXT (NULL), /* skip the capture's title */
  TEXT (read_program),
  RECORD (16, read_start),
  TEXT (read_host),

  /* The CPU's topology: packages, dies, cores and hardware threads. */
  LIST (), RECORD (4, NULL),
    LIST (SINCE (0, 11, 2)), RECORD (4, NULL, SINCE (0, 11, 2)),
      LIST (), RECORD (4, NULL), LIST_OF (4, skip_cpu), END (),
    END (SINCE (0, 11, 2)),
  END (),

  RECORD (28, read_crash),

  LIST (), RECORD (9, read_frame_set),
    LIST (), CALL (measure_frame), BYTES (read_frame), END (),
  END (),

  LIST (SINCE (0, 13, 5)), RECORD (2, read_category, SINCE (0, 13, 5)),
    LIST (SINCE (0, 13, 4)), RECORD (15, read_section, SINCE (0, 13, 4)), END (SINCE (0, 13, 4)),
  END (SINCE (0, 13, 5)),
  LIST (SINCE (0, 13, 5)), RECORD (5, read_category_name, SINCE (0, 13, 5)), END (SINCE (0, 13, 5)),
  STOP,
};
/* clang-format on */

static FnlTracyFrameSet *
ensure_set (FnlTracyFile *self, guint64 name)
{
  const char *text = fnl_tracy_file_find_pointed (self, name);

  if ((name & VSYNC_BIT) != 0)
    return fnl_tracy_ensure_vsync_set (self->trace, (guint32) name);

  return fnl_tracy_ensure_frame_set (self->trace, text == NULL && name != 0 ? "?" : text);
}

/* Adds the frames of set @index. The first marks of the main set are skipped, since Tracy makes
 * them up: at 0, at the end of the client's start-up and, if it is on demand, at the connection. */
static void
add_frames (FnlTracyFile *self, guint index)
{
  const Header *header = self->header;
  const FrameSet *set = &g_array_index (header->sets, FrameSet, index);
  guint end = index + 1 < header->sets->len ? set[1].first_frame : header->frames->len;
  guint n_made_up = index > 0 ? 0 : header->is_on_demand ? 3 : 2;
  FnlTracyFrameSet *frames = ensure_set (self, set->name);

  for (guint i = set->first_frame + n_made_up; i < end; i++)
    {
      FnlRange frame = g_array_index (header->frames, FnlRange, i);

      (set->is_continuous ? fnl_tracy_frame_mark : fnl_tracy_frame_begin) (frames, frame.start);
      if (frame.end != FNL_TIME_NONE)
        fnl_tracy_frame_end (frames, frame.end);
    }
}

static void
finish (FnlTracyFile *self)
{
  const Header *header = self->header;

  if (header->crash_thread != 0)
    fnl_tracy_report_crash (self->trace, header->crash_thread, header->crash_time,
                            fnl_tracy_file_find_pointed (self, header->crash_text));

  for (guint i = 0; i < header->sets->len; i++)
    add_frames (self, i);

  FNL_ARRAY_FOREACH (const Section, section, header->sections)
    fnl_tracy_add_section (
        self->trace, section->category, section->range,
        fnl_tracy_file_slice (fnl_tracy_file_find_indexed (self, section->text)));
  FNL_ARRAY_FOREACH (const Section, name, header->categories)
    fnl_tracy_name_sections (self->trace, name->category,
                             fnl_tracy_file_slice (fnl_tracy_file_find_indexed (self, name->text)));
}

static void
init (FnlTracyFile *self)
{
  self->header = g_new0 (Header, 1);
  self->header->program = g_string_new (NULL);
  self->header->sets = g_array_new (FALSE, FALSE, sizeof (FrameSet));
  self->header->frames = g_array_new (FALSE, FALSE, sizeof (FnlRange));
  self->header->sections = g_array_new (FALSE, FALSE, sizeof (Section));
  self->header->categories = g_array_new (FALSE, FALSE, sizeof (Section));
}

static void
clear (FnlTracyFile *self)
{
  g_autofree Header *header = self->header;

  g_string_free (header->program, TRUE);
  g_array_unref (header->sets);
  g_array_unref (header->frames);
  g_array_unref (header->sections);
  g_array_unref (header->categories);
}

const FnlTracyFilePart fnl_tracy_header_part = { steps, init, finish, clear };
