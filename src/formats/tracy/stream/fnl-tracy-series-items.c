/* Reads the stream items of messages, frames, sections, plots and memory. */

#include "config.h"

#include "fnl-tracy-stream-private.h"

#define MESSAGE_LEVELS_PROTOCOL 82

/* Sections are nested only once they are this old, so that an enclosing section that ends later can
 * still become their parent. */
#define SECTION_PATIENCE FNL_SECOND

typedef struct
{
  FnlRange range; /* the end may arrive before the start */
  guint16 category;
  char *text; /* NULL until the section's begin has arrived */
} Section;

typedef struct
{
  FnlCounterId counter;
  FnlIdMap sizes; /* address -> size, for each live allocation */
  guint64 in_use;
} Pool;

typedef struct _FnlTracySeriesItems
{
  GHashTable *sections; /* id -> Section, while its begin or its end is missing */
  FnlIdMap plots;       /* the game's pointer to a plot's name -> FnlCounterId */
  /* Pointer to a power domain's name -> the time of its last report, plus FNL_TIME_LIMIT so that it
   * is not negative. */
  FnlIdMap energy_times;

  GPtrArray *pools; /* Pool */
  FnlIdMap pool_indices;
  guint64 pool_name; /* the pointer to the pool's name, for the next allocation or free */
} Series;

static void
add_message (FnlTracyStream *self, const FnlTracyEvent *event, guint8 meta, FnlSlice text)
{
  gboolean has_level = self->protocol >= MESSAGE_LEVELS_PROTOCOL;

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, event->item.type->variant != 0);
  fnl_tracy_add_message (self->trace, event->thread,
                         &(FnlTracyMessage){ event->item.time, text, has_level ? meta & 15 : 0,
                                             has_level ? meta >> 4 : FNL_TRACY_LEVEL_INFO });
}

static void
read_message (FnlTracyStream *self, const FnlTracyEvent *event)
{
  add_message (self, event, event->item.fields[0], fnl_tracy_stream_take_text (self));
}

/* Reads a message whose text is a string literal, which must be queried from the game by its
 * pointer. In protocols with message levels, the field holds the pointer << 8, with the level in
 * the low byte. */
static void
read_literal_message (FnlTracyStream *self, const FnlTracyEvent *event)
{
  guint64 field = event->item.fields[0];
  const FnlTracyAnswer *answer = fnl_tracy_await (
      self, FNL_TRACY_QUERY_STRING, self->protocol >= MESSAGE_LEVELS_PROTOCOL ? field >> 8 : field,
      read_literal_message, event);

  if (answer != NULL)
    add_message (self, event, field & 0xff, fnl_slice (answer->text != NULL ? answer->text : "?"));
}

static void
read_app_info (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_add_app_info (self->trace, fnl_tracy_stream_take_text (self));
}

static void
read_crash_report (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyAnswer *answer = fnl_tracy_await (self, FNL_TRACY_QUERY_STRING,
                                                  event->item.fields[0], read_crash_report, event);

  if (answer != NULL)
    fnl_tracy_report_crash (self->trace, event->thread->id, event->item.time, answer->text);
}

static void
read_frame (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, FNL_TRACY_QUERY_FRAME_SET, item->fields[0], read_frame, event);
  FnlTracyFrameSet *set;

  /* Frames and lock events share a queue in the game, so all earlier lock events have arrived. */
  fnl_tracy_settle_locks (self->trace, item->time);
  fnl_tracy_backlog_note_time (&self->backlog, item->time);
  if (name == NULL)
    return;

  set = fnl_tracy_ensure_frame_set (self->trace,
                                    name->text == NULL && item->fields[0] != 0 ? "?" : name->text);
  if (item->type->kind == FNL_TRACY_FRAME_MARK)
    fnl_tracy_frame_mark (set, item->time);
  else if (item->type->kind == FNL_TRACY_FRAME_BEGIN)
    fnl_tracy_frame_begin (set, item->time);
  else
    fnl_tracy_frame_end (set, item->time);
}

static void
read_vsync (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_frame_mark (fnl_tracy_ensure_vsync_set (self->trace, event->item.fields[0]),
                        event->item.time);
}

static void
section_free (gpointer data)
{
  g_autofree Section *section = data;

  g_free (section->text);
}

static void
add_section (gpointer key, gpointer value, gpointer data)
{
  const Section *section = value;
  FnlTracyStream *self = data;

  if (section->text != NULL)
    fnl_tracy_add_section (self->trace, section->category, section->range,
                           fnl_slice (section->text));
  else
    fnl_tracy_stream_report_orphan (self);
}

static void
read_section (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  gpointer id = GUINT_TO_POINTER ((guint32) item->fields[0]);
  Section *section = g_hash_table_lookup (self->series->sections, id);

  if (section == NULL)
    {
      section = g_memdup2 (&(Section){ { FNL_TIME_NONE, FNL_TIME_NONE } }, sizeof *section);
      g_hash_table_insert (self->series->sections, id, section);
    }

  if (item->type->kind == FNL_TRACY_SECTION_LEAVE)
    section->range.end = item->time;
  else
    {
      g_free (section->text);
      *section = (Section){ { item->time, section->range.end },
                            item->fields[1],
                            g_strdup (fnl_tracy_prefix_take (&self->text)->str) };
    }

  if (section->text != NULL && section->range.end != FNL_TIME_NONE)
    {
      add_section (id, section, self);
      g_hash_table_remove (self->series->sections, id);
    }
}

static void
read_section_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_name_sections (self->trace, event->item.fields[0], fnl_tracy_stream_take_text (self));
}

static void
read_plot_value (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  guint64 plot = fnl_id_map_lookup (&self->series->plots, item->fields[0]);

  if (plot == FNL_ID_MAP_MISSING)
    {
      const FnlTracyAnswer *name =
          fnl_tracy_await (self, FNL_TRACY_QUERY_PLOT, item->fields[0], read_plot_value, event);

      if (name == NULL)
        return;

      plot = fnl_tracy_ensure_plot (self->trace, FNL_TRACY_PLOT_OF_GAME, name->text);
      fnl_id_map_insert (&self->series->plots, item->fields[0], plot);
    }

  fnl_tracy_add_plot_value (self->trace, plot, item->time,
                            item->type->variant == 'i'   ? (double) (gint64) item->fields[1]
                            : item->type->variant == 'f' ? fnl_bits_to_float (item->fields[1])
                                                         : fnl_bits_to_double (item->fields[1]));
}

static void
read_plot_format (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, FNL_TRACY_QUERY_PLOT, event->item.fields[0], read_plot_format, event);

  if (name == NULL)
    return;

  fnl_tracy_skip (self->trace, FNL_TRACY_SKIPPED_COLOR, event->item.fields[2] != 0);
  fnl_tracy_set_plot_format (self->trace, name->text, event->item.fields[1]);
}

static void
read_cpu_load (FnlTracyStream *self, const FnlTracyEvent *event)
{
  fnl_tracy_add_plot_value (self->trace,
                            fnl_tracy_ensure_plot (self->trace, FNL_TRACY_PLOT_CPU_LOAD, NULL),
                            event->item.time, fnl_bits_to_float (event->item.fields[0]));
}

/* Plots power in watts. A report gives the energy used since the previous report, so the first one
 * yields no value. */
static void
read_energy (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, FNL_TRACY_QUERY_STRING, item->fields[1], read_energy, event);
  guint64 before = fnl_id_map_lookup (&self->series->energy_times, item->fields[1]);
  guint64 now;

  if (name == NULL || !fnl_time_is_valid (item->time))
    return;

  now = item->time + FNL_TIME_LIMIT;
  fnl_id_map_insert (&self->series->energy_times, item->fields[1], now);
  if (before < now)
    fnl_tracy_add_plot_value (
        self->trace, fnl_tracy_ensure_plot (self->trace, FNL_TRACY_PLOT_POWER, name->text),
        item->time, 1000 * (double) item->fields[0] / (double) (now - before));
}

static void
pool_free (gpointer data)
{
  g_autofree Pool *pool = data;

  fnl_id_map_clear (&pool->sizes);
}

/* Names a memory pool, once the game has answered. The first two fields of @event are the pointer
 * to the name and the pool's FnlCounterId. */
static void
name_pool (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const guint64 *fields = event->item.fields;
  const FnlTracyAnswer *name =
      fnl_tracy_await (self, FNL_TRACY_QUERY_STRING, fields[0], name_pool, event);

  if (name != NULL && (name->text != NULL || fields[0] == 0))
    fnl_tracy_name_pool (self->trace, fields[1], name->text);
}

static Pool *
find_pool (FnlTracyStream *self, guint64 name)
{
  return fnl_id_map_find_item (&self->series->pool_indices, name, self->series->pools);
}

static void
read_pool_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  self->series->pool_name = event->item.fields[0];
}

static guint64
get_pool_name (FnlTracyStream *self, const FnlTracyEvent *event)
{
  return event->item.type->variant != 0 ? self->series->pool_name : 0;
}

/* Takes the allocation at @address out of @pool. Returns FALSE if there is none. */
static gboolean
remove_block (Pool *pool, guint64 address)
{
  guint64 size = fnl_id_map_lookup (&pool->sizes, address);

  if (size == FNL_ID_MAP_MISSING)
    return FALSE;

  fnl_id_map_remove (&pool->sizes, address);
  pool->in_use -= size;
  return TRUE;
}

static void
read_allocate (FnlTracyStream *self, const FnlTracyEvent *event)
{
  const FnlTracyItem *item = &event->item;
  guint64 name = get_pool_name (self, event);
  Pool *pool = find_pool (self, name);

  if (pool == NULL)
    {
      pool = fnl_id_map_add_item (&self->series->pool_indices, name, self->series->pools,
                                  g_new0 (Pool, 1));
      pool->counter = fnl_tracy_add_pool (self->trace);
      name_pool (self, &(FnlTracyEvent){ { .fields = { name, pool->counter } } });
    }

  remove_block (pool, item->fields[1]);
  fnl_id_map_insert (&pool->sizes, item->fields[1], item->fields[2]);
  pool->in_use += item->fields[2];
  fnl_tracy_add_plot_value (self->trace, pool->counter, item->time, (double) pool->in_use);
}

static void
read_free (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Pool *pool = find_pool (self, get_pool_name (self, event));

  if (pool != NULL && remove_block (pool, event->item.fields[1]))
    fnl_tracy_add_plot_value (self->trace, pool->counter, event->item.time, (double) pool->in_use);
  else if (event->item.fields[1] != 0)
    fnl_tracy_stream_report_orphan (self);
}

static void
read_discard (FnlTracyStream *self, const FnlTracyEvent *event)
{
  Pool *pool = find_pool (self, event->item.fields[1]);

  if (pool == NULL || pool->sizes.length == 0)
    return;

  fnl_id_map_clear (&pool->sizes);
  pool->in_use = 0;
  fnl_tracy_add_plot_value (self->trace, pool->counter, event->item.time, 0);
}

static void
flush (FnlTracyStream *self)
{
  FnlRange extent = fnl_builder_get_extent (self->builder);

  if (extent.start <= extent.end)
    fnl_tracy_settle_sections (self->trace, extent.end - SECTION_PATIENCE);
}

static void
finish (FnlTracyStream *self)
{
  g_hash_table_foreach (self->series->sections, add_section, self);
}

static void
init (FnlTracyStream *self)
{
  self->series = g_new0 (Series, 1);
  self->series->sections = g_hash_table_new_full (NULL, NULL, NULL, section_free);
  self->series->pools = g_ptr_array_new_with_free_func (pool_free);
}

static void
clear (FnlTracyStream *self)
{
  g_autofree Series *series = self->series;

  g_hash_table_unref (series->sections);
  fnl_id_map_clear (&series->plots);
  fnl_id_map_clear (&series->energy_times);
  g_ptr_array_unref (series->pools);
  fnl_id_map_clear (&series->pool_indices);
}

const FnlTracyStreamPart fnl_tracy_series_items_part = {
  .handlers = {
    [FNL_TRACY_MESSAGE] = read_message,
    [FNL_TRACY_LITERAL_MESSAGE] = read_literal_message,
    [FNL_TRACY_APP_INFO] = read_app_info,
    [FNL_TRACY_CRASH_REPORT] = read_crash_report,
    [FNL_TRACY_FRAME_MARK] = read_frame,
    [FNL_TRACY_FRAME_BEGIN] = read_frame,
    [FNL_TRACY_FRAME_END] = read_frame,
    [FNL_TRACY_VSYNC] = read_vsync,
    [FNL_TRACY_SECTION_ENTER] = read_section,
    [FNL_TRACY_SECTION_LEAVE] = read_section,
    [FNL_TRACY_SECTION_NAME] = read_section_name,
    [FNL_TRACY_PLOT_VALUE] = read_plot_value,
    [FNL_TRACY_PLOT_FORMAT] = read_plot_format,
    [FNL_TRACY_CPU_LOAD] = read_cpu_load,
    [FNL_TRACY_ENERGY] = read_energy,
    [FNL_TRACY_POOL_NAME] = read_pool_name,
    [FNL_TRACY_ALLOCATE] = read_allocate,
    [FNL_TRACY_FREE] = read_free,
    [FNL_TRACY_DISCARD] = read_discard,
  },
  .init = init,
  .clear = clear,
  .flush = flush,
  .finish = finish,
};
