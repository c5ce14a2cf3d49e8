#include "config.h"

#include "fnl-tracy-items.h"

#include "tracy/fnl-tracy-bytes.h"
#include "tracy/mapping/fnl-tracy-trace.h"

#define PACKING_PROTOCOL 82
#define RENUMBERED_QUERIES_PROTOCOL 66

/* Protocols 77 to 81 are left out: only development builds of Tracy used them, and their layouts
 * changed from commit to commit. */
const FnlTracyProtocol fnl_tracy_protocols[] = {
  { 82, "0.14" },   { 76, "0.13" }, { 74, "0.12" }, { 69, "0.11.1" },
  { 66, "0.11.0" }, { 64, "0.10" }, { 63, "0.9" },  { 75 },
  { 73 },           { 72 },         { 71 },         { 70 },
  { 68 },           { 67 },         { 65 },         { 0 },
};

/* Describes `count` consecutive item types of one kind. `layout` has a character for each field:
 *
 *   1 to 8   a number of that many bytes
 *   . : ;    1, 4 or 8 bytes to skip
 *   t        a time of 8 bytes
 *   p q r    a packed time of 8, 4 or 2 bytes; before protocol 82, p is the same as t
 *   b s l    data, preceded by its length in 1, 2 or 4 bytes
 *   S        like s, but from protocol 82 on the stored length is 256 less than the real one
 */
typedef struct
{
  guint8 count;
  FnlTracyItemKind kind;
  const char *layout;
  FnlTracyClock clock;
  guint8 variant;
  guint32 since;  /* the first protocol version that this row applies to */
  guint32 before; /* the first version that it no longer applies to, or 0 */
} Row;

#define AT FNL_TRACY_CLOCK_ABSOLUTE
#define THREAD FNL_TRACY_CLOCK_THREAD
#define SERIAL FNL_TRACY_CLOCK_SERIAL
#define SYSTEM FNL_TRACY_CLOCK_SYSTEM
#define SKIPPED(count, what, layout)                                                               \
  count, FNL_TRACY_SKIPPED, layout, .variant = FNL_TRACY_SKIPPED_##what
#define ANSWER(query) 1, FNL_TRACY_NAME, "8s", .variant = FNL_TRACY_QUERY_##query

#define SAMPLES(is_sleep)                                                                          \
  { 1, FNL_TRACY_SAMPLE, "t4", SYSTEM, is_sleep, .before = 82 },                                   \
      { 1, FNL_TRACY_SAMPLE, "4p", SYSTEM, is_sleep, .since = 82 },                                \
      { 1, FNL_TRACY_SAMPLE, "4q", SYSTEM, is_sleep, .since = 82 },                                \
  {                                                                                                \
    1, FNL_TRACY_SAMPLE, "4r", SYSTEM, is_sleep, .since = 82                                       \
  }
#define MESSAGES                                                                                   \
  { 1, FNL_TRACY_MESSAGE, "t", AT, .before = 82 },                                                 \
      { 1, FNL_TRACY_MESSAGE, "t...", AT, TRUE, .before = 82 },                                    \
      { 1, FNL_TRACY_MESSAGE, "t1", AT, .since = 82 },                                             \
  {                                                                                                \
    1, FNL_TRACY_MESSAGE, "t...1", AT, TRUE, .since = 82                                           \
  }
#define LITERAL_MESSAGES                                                                           \
  { 1, FNL_TRACY_LITERAL_MESSAGE, "t8", AT }, { 1, FNL_TRACY_LITERAL_MESSAGE, "t...8", AT, TRUE }
#define ZONE_BEGINS                                                                                \
  { 1, FNL_TRACY_ZONE_BEGIN, "p8", THREAD },                                                       \
      { 1, FNL_TRACY_ZONE_BEGIN, "q8", THREAD, .since = 82 },                                      \
  {                                                                                                \
    1, FNL_TRACY_ZONE_BEGIN, "r8", THREAD, .since = 82                                             \
  }
#define MEMORY_EVENTS                                                                              \
  { 1, FNL_TRACY_ALLOCATE, "t486", SERIAL }, { 1, FNL_TRACY_ALLOCATE, "t486", SERIAL, TRUE },      \
      { 1, FNL_TRACY_FREE, "t48", SERIAL },                                                        \
  {                                                                                                \
    1, FNL_TRACY_FREE, "t48", SERIAL, TRUE                                                         \
  }
#define GPU_ZONES(clock)                                                                           \
  { 2, FNL_TRACY_GPU_BEGIN, "t4218", clock }, { 2, FNL_TRACY_DYNAMIC_GPU_BEGIN, "t421", clock },   \
  {                                                                                                \
    1, FNL_TRACY_GPU_END, "t421", clock                                                            \
  }

/* All item types, in wire order: each protocol version numbers the items that it has from 0. Where
 * a group is listed twice, the second is its variant with a call stack. */
static const Row rows[] = {
  { 1, FNL_TRACY_ZONE_TEXT, "" },
  { 1, FNL_TRACY_ZONE_NAME, "" },
  MESSAGES,
  MESSAGES,
  { 1, FNL_TRACY_APP_INFO, ";" },
  { 2, FNL_TRACY_DYNAMIC_ZONE_BEGIN, "t", THREAD },
  { SKIPPED (3, CALL_STACK, "") },
  SAMPLES (FALSE),
  SAMPLES (TRUE),
  { SKIPPED (1, FRAME_IMAGE, ";.") },
  ZONE_BEGINS,
  ZONE_BEGINS,
  { 1, FNL_TRACY_ZONE_END, "p", THREAD },
  { 1, FNL_TRACY_ZONE_END, "q", THREAD, .since = 82 },
  { 1, FNL_TRACY_ZONE_END, "r", THREAD, .since = 82 },
  { 1, FNL_TRACY_LOCK_EVENT, "44t", SERIAL, FNL_TRACY_LOCK_WAIT },
  { 1, FNL_TRACY_LOCK_EVENT, "44t", SERIAL, FNL_TRACY_LOCK_OBTAIN },
  { 1, FNL_TRACY_LOCK_EVENT, "4t", SERIAL, FNL_TRACY_LOCK_RELEASE },
  { 1, FNL_TRACY_LOCK_EVENT, "44t", SERIAL, FNL_TRACY_LOCK_SHARED_WAIT },
  { 1, FNL_TRACY_LOCK_EVENT, "44t", SERIAL, FNL_TRACY_LOCK_SHARED_OBTAIN },
  { 1, FNL_TRACY_LOCK_EVENT, "4t4", SERIAL, FNL_TRACY_LOCK_SHARED_RELEASE },
  { 1, FNL_TRACY_LOCK_NAME, "4" },
  MEMORY_EVENTS,
  MEMORY_EVENTS,
  { 2, FNL_TRACY_DISCARD, "t48", SERIAL, .since = 72 },
  GPU_ZONES (THREAD),
  GPU_ZONES (SERIAL),
  { 1, FNL_TRACY_PLOT_VALUE, "8t8", THREAD, 'i' },
  { 1, FNL_TRACY_PLOT_VALUE, "8t4", THREAD, 'f' },
  { 1, FNL_TRACY_PLOT_VALUE, "8t8", THREAD, 'd' },
  { 1, FNL_TRACY_CONTEXT_SWITCH, "t44111", SYSTEM, .before = 73 },
  { 1, FNL_TRACY_CONTEXT_SWITCH, "t44111...", SYSTEM, .since = 73 },
  { 1, FNL_TRACY_WAKEUP, "t4", SYSTEM, .before = 73 },
  { 1, FNL_TRACY_WAKEUP, "t4...", SYSTEM, .since = 73 },
  { 1, FNL_TRACY_GPU_TIME, "t21", FNL_TRACY_CLOCK_GPU },
  { 1, FNL_TRACY_GPU_NAME, "1" },
  { 1, FNL_TRACY_IGNORED, ";.", .since = 76 }, /* the name of a GPU annotation */
  { 1, FNL_TRACY_ADDRESS, "81" },
  { 1, FNL_TRACY_OTHER_ANSWER, ":;" }, /* the answer to a symbol query */
  { 3, FNL_TRACY_UNKNOWN, "" },        /* three item numbers that are never sent */
  { 1, FNL_TRACY_FIBER_ENTER, "t84", THREAD, .before = 68 },
  { 1, FNL_TRACY_FIBER_ENTER, "t844", THREAD, .since = 68 },
  { 1, FNL_TRACY_FIBER_LEAVE, "t4", THREAD },
  { 1, FNL_TRACY_SECTION_ENTER, "t42", THREAD, .since = 82 },
  { 1, FNL_TRACY_SECTION_LEAVE, "t4", THREAD, .since = 82 },
  { 1, FNL_TRACY_SECTION_NAME, "2", .since = 82 },
  { 1, FNL_TRACY_TERMINATE, "" },
  { 1, FNL_TRACY_IGNORED, "" }, /* keep-alive */
  { 1, FNL_TRACY_THREAD_CONTEXT, "4" },
  { 1, FNL_TRACY_GPU_CALIBRATION, "8t81", AT },
  { 1, FNL_TRACY_GPU_SYNC, "8t1", AT, .since = 65 },
  { 1, FNL_TRACY_IGNORED, "" }, /* a marker that follows a crash report */
  { 1, FNL_TRACY_CRASH_REPORT, "t8", AT },
  { 1, FNL_TRACY_IGNORED, ":" }, /* a zone's id, for validation */
  { SKIPPED (1, COLOR, "...") }, /* the colour of a zone */
  { 1, FNL_TRACY_ZONE_VALUE, "8" },
  { 1, FNL_TRACY_FRAME_MARK, "t8", AT },
  { 1, FNL_TRACY_FRAME_BEGIN, "t8", AT },
  { 1, FNL_TRACY_FRAME_END, "t8", AT },
  { 1, FNL_TRACY_VSYNC, "t4", AT },
  { 1, FNL_TRACY_SOURCE_LOCATION, "88843" },
  { 1, FNL_TRACY_LOCK_ANNOUNCE, "4;8." },
  { 1, FNL_TRACY_LOCK_TERMINATE, "4;" },
  { SKIPPED (1, LOCK_MARK, ";;") },
  LITERAL_MESSAGES,
  LITERAL_MESSAGES,
  { 1, FNL_TRACY_GPU_CONTEXT, "t844111", AT },
  { 1, FNL_TRACY_FUNCTION, "4;:" },
  { 1, FNL_TRACY_CPU_LOAD, "t4", AT },
  { 1, FNL_TRACY_ENERGY, "t88", AT, .since = 64 },
  { 1, FNL_TRACY_OTHER_ANSWER, ";;" }, /* the answer that gives a thread's process */
  { SKIPPED (6, HARDWARE_SAMPLE, ";;") },
  { 1, FNL_TRACY_PLOT_FORMAT, "81..3." },
  { SKIPPED (1, PARAMETER, ";;.") },
  { 1, FNL_TRACY_NO_ANSWER, "" },
  { 1, FNL_TRACY_OTHER_ANSWER, ":" }, /* the answer "source file not available" */
  { 1, FNL_TRACY_OTHER_ANSWER, "" },  /* the answer "machine code not available" */
  { SKIPPED (1, CPU_TOPOLOGY, ";:"), .before = 69 },
  { SKIPPED (1, CPU_TOPOLOGY, ";;"), .since = 69 },
  { 1, FNL_TRACY_TEXT, "S" },
  { 1, FNL_TRACY_SECOND_TEXT, "S" },
  { 1, FNL_TRACY_TEXT, "b", .since = 82 },
  { 1, FNL_TRACY_SECOND_TEXT, "b", .since = 82 },
  { 1, FNL_TRACY_POOL_NAME, "8" },
  { SKIPPED (1, THREAD_GROUP, ";"), .since = 67 },
  { SKIPPED (1, GPU_ANNOTATION, ";;:..."), .since = 76 },
  { ANSWER (STRING) },
  { ANSWER (THREAD) },
  { ANSWER (PLOT) },
  { 1, FNL_TRACY_LOCATION_DATA, ";s" },
  { 1, FNL_TRACY_STACK_DATA, ";s" },
  { 1, FNL_TRACY_IGNORED, ";s" }, /* a script's call stack */
  { ANSWER (FRAME_SET) },
  { 1, FNL_TRACY_IGNORED, ";l" }, /* a frame image's pixels */
  { 1, FNL_TRACY_PROCESS_NAME, "8s" },
  { ANSWER (FOREIGN_THREAD) },
  { 2, FNL_TRACY_OTHER_ANSWER, ";l" }, /* the answers with machine code and with a source file */
  { ANSWER (FIBER) },
};

const FnlTracyProtocol *
fnl_tracy_find_protocol (guint32 number)
{
  for (const FnlTracyProtocol *protocol = fnl_tracy_protocols; protocol->number != 0; protocol++)
    if (protocol->number == number)
      return protocol;

  return NULL;
}

guint8
fnl_tracy_query_get_number (FnlTracyQuery query, guint32 protocol)
{
  static const guint8 old_numbers[FNL_TRACY_N_QUERIES] = { 0, 1, 2, 3, 4, 5, 7, 10, 9 };
  static const guint8 new_numbers[FNL_TRACY_N_QUERIES] = { 0, 1, 2, 3, 4, 5, 7, 8, 10 };

  g_return_val_if_fail (query < FNL_TRACY_N_QUERIES, 0);

  return protocol < RENUMBERED_QUERIES_PROTOCOL ? old_numbers[query] : new_numbers[query];
}

static inline gsize
get_field_size (char letter)
{
  switch (letter)
    {
    case '.':
    case 'b':
      return 1;

    case 'r':
    case 's':
    case 'S':
      return 2;

    case ':':
    case 'q':
    case 'l':
      return 4;

    case ';':
    case 't':
    case 'p':
      return 8;

    default:
      return letter - '0';
    }
}

static FnlTracyItemType
make_type (const Row *row, guint32 protocol)
{
  FnlTracyItemType type = { row->kind, row->clock, row->variant, .size = 1 };

  g_assert (strlen (row->layout) < sizeof type.layout);
  g_strlcpy (type.layout, row->layout, sizeof type.layout);
  if (protocol < PACKING_PROTOCOL)
    g_strdelimit (g_strdelimit (type.layout, "p", 't'), "S", 's');

  for (const char *letter = type.layout; *letter != '\0'; letter++)
    {
      type.size += get_field_size (*letter);
      type.has_data = strchr ("bslS", *letter) != NULL;
      if (strchr ("tpqr", *letter) != NULL)
        {
          type.time_size = get_field_size (*letter);
          type.is_packed = *letter != 't';
        }
    }

  return type;
}

void
fnl_tracy_item_table_init (FnlTracyItemTable *table, guint32 protocol)
{
  guint number = 0;

  g_return_if_fail (fnl_tracy_find_protocol (protocol) != NULL);

  memset (table, 0, sizeof *table);
  for (const Row *row = rows; row < rows + G_N_ELEMENTS (rows); row++)
    if (protocol >= row->since && (row->before == 0 || protocol < row->before))
      for (guint i = 0; i < row->count; i++)
        table->types[number++] = make_type (row, protocol);
}

gsize
fnl_tracy_item_parse (const FnlTracyItemTable *table,
                      const guint8 *data,
                      gsize size,
                      FnlTracyItem *item)
{
  const FnlTracyItemType *type = &table->types[*data++];
  guint n_fields = 0;

  if (type->kind == FNL_TRACY_UNKNOWN || type->size > size)
    return 0;

  *item = (FnlTracyItem){ type };
  for (const char *letter = type->layout; *letter != '\0'; letter++)
    {
      guint64 value = fnl_tracy_take (&data, get_field_size (*letter));

      if (*letter >= '1' && *letter <= '8')
        item->fields[n_fields++] = value;
      else if (*letter == 't' || (*letter >= 'p' && *letter <= 'r'))
        item->time = (gint64) fnl_tracy_unpack_time (type, value);
      else if (g_ascii_isalpha (*letter))
        item->data = (FnlSlice){ (const char *) data, value + (*letter == 'S' ? 256 : 0) };
    }

  return item->data.length <= size - type->size ? type->size + item->data.length : 0;
}
