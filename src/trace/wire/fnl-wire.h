/* The .fnl format and the live protocol: all their fixed constants, and the encoding of numbers.
 * docs/fnl-format.md is the specification. */

#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FNL_WIRE_MAGIC "\211FNL\r\n\032\n"
#define FNL_WIRE_BLOCK_MAGIC "\361\116\114\261"

/* A game's socket is "fenceline[NAMESPACE]/UID/PID/ATTEMPT/NAME", in the abstract namespace. */
#define FNL_WIRE_SOCKET_PREFIX "fenceline"

enum
{
  FNL_WIRE_MAJOR = 1, /* changes only if an older reader would misread */
  FNL_WIRE_MINOR = 0,
  FNL_WIRE_COMMAND_VERSION = 1,

  FNL_WIRE_MAGIC_SIZE = 8,
  FNL_WIRE_HEADER_SIZE = 16,
  FNL_WIRE_BLOCK_MAGIC_SIZE = 4,
  FNL_WIRE_BLOCK_HEADER_SIZE = 36,
  FNL_WIRE_MAX_PAYLOAD = 1 << 20,
  FNL_WIRE_MAX_COMMAND_PAYLOAD = 8192,
  FNL_WIRE_MAX_VARINT = 9,
};

/* Ids of threads, sites and counters from this value on are reserved for data that a viewer adds to
 * a stream. */
#define FNL_WIRE_FIRST_VIEWER_ID 0x80000000u

typedef enum
{
  FNL_WIRE_BLOCK_DEFINITIONS = 1,
  FNL_WIRE_BLOCK_SCOPES = 2,
  FNL_WIRE_BLOCK_EVENTS = 3,
  FNL_WIRE_BLOCK_WATERMARK = 4,
  FNL_WIRE_BLOCK_END = 5,
  FNL_WIRE_BLOCK_COMMANDS = 6,
  FNL_WIRE_BLOCK_PROGRAM = 7,
  FNL_WIRE_BLOCK_NOTES = 8,
  FNL_WIRE_BLOCK_SAMPLES = 9,
} FnlWireBlockType;

typedef enum
{
  FNL_WIRE_CODEC_NONE = 0,
  FNL_WIRE_CODEC_LZ4 = 1,
} FnlWireCodec;

/* The kind of an entry in a block of scopes, in the low bits of its first number. The other bits
 * are the time since the previous entry. */
typedef enum
{
  FNL_WIRE_SCOPE_END = 0,
  FNL_WIRE_SCOPE_BEGIN = 1,       /* followed by a site */
  FNL_WIRE_SCOPE_BEGIN_NAMED = 2, /* followed by flags and a string */
  FNL_WIRE_SCOPE_RECORD = 3,      /* followed by a record about the innermost open scope */
} FnlWireScopeOp;

#define FNL_WIRE_SCOPE_OP_BITS 2
#define FNL_WIRE_SCOPE_OP_MASK 3u

/* The types of record. FnlWireFields names the numbers and strings of each type. */
typedef enum
{
  /* Definitions */
  FNL_WIRE_PROCESS = 1,
  FNL_WIRE_THREAD = 2,
  FNL_WIRE_SITE = 3,
  FNL_WIRE_COUNTER = 4,
  FNL_WIRE_QUEUE = 5,
  FNL_WIRE_FENCE = 6,
  FNL_WIRE_STAT_CATEGORY = 7,
  FNL_WIRE_STAT = 8,
  FNL_WIRE_METADATA = 9,
  FNL_WIRE_STAT_METADATA = 10,
  FNL_WIRE_PROBLEM = 11,
  FNL_WIRE_KINDS = 12,
  FNL_WIRE_CAPTURE = 13,
  FNL_WIRE_REFUSED = 14,
  FNL_WIRE_TRACK = 15,
  FNL_WIRE_SWAP_CHAIN = 16,

  /* Arguments. In a block of scopes they belong to the innermost scope, and in a block of events to
   * the next span, instant or bookmark. */
  FNL_WIRE_ARG_INT = 24,
  FNL_WIRE_ARG_DOUBLE = 25,
  FNL_WIRE_ARG_STRING = 26,
  FNL_WIRE_ARG_UINT = 27,
  FNL_WIRE_ARG_JSON = 28,
  FNL_WIRE_ARG_FRAME = 29,
  FNL_WIRE_ARG_STATISTICS = 30,

  /* Events */
  FNL_WIRE_GAP = 32,
  FNL_WIRE_FRAME = 33,
  FNL_WIRE_CPU_TIME = 34,
  FNL_WIRE_COUNTER_VALUE = 35,
  FNL_WIRE_BOOKMARK = 36,
  FNL_WIRE_LOG = 37,
  FNL_WIRE_ASYNC_BEGIN = 38,
  FNL_WIRE_ASYNC_END = 39,
  FNL_WIRE_FLOW = 40,
  FNL_WIRE_LOCK_HANDOVER = 41,
  FNL_WIRE_TASK = 42,
  FNL_WIRE_TASK_DEPENDS = 43,
  FNL_WIRE_TASK_NEST = 44,
  FNL_WIRE_TASK_WAIT_FOR = 45,
  FNL_WIRE_TASK_WAIT_BEGIN = 46,
  FNL_WIRE_TASK_WAIT_END = 47,

  FNL_WIRE_GPU_WORK = 48,
  FNL_WIRE_GPU_WAIT = 49,
  FNL_WIRE_GPU_PASS = 50,
  FNL_WIRE_GPU_FENCE_SIGNAL = 51,
  FNL_WIRE_GPU_FENCE_WAIT = 52,
  FNL_WIRE_GPU_SETTLED = 53,
  FNL_WIRE_MEMORY_BEGIN = 54,
  FNL_WIRE_MEMORY_HEAP = 55,
  FNL_WIRE_MEMORY_POOL = 56,
  FNL_WIRE_MEMORY_ALLOCATION = 57,
  FNL_WIRE_MEMORY_END = 58,
  FNL_WIRE_OPEN_FRAME = 59,
  FNL_WIRE_RUN_DELAY = 60,

  FNL_WIRE_STAT_BEGIN = 64,
  FNL_WIRE_STAT_END = 65,
  FNL_WIRE_STAT_INT = 66,
  FNL_WIRE_STAT_DOUBLE = 67,
  FNL_WIRE_STAT_EVENT = 68,
  FNL_WIRE_CAPTURE_END = 69,

  /* Records that only traces converted from other formats have */
  FNL_WIRE_SPAN = 80,
  FNL_WIRE_INSTANT = 81,
  FNL_WIRE_ARROW = 82,
  FNL_WIRE_RUNNING = 83,
  FNL_WIRE_LISTED_PASS = 84,
  FNL_WIRE_CONTEXT_SWITCH = 85,

  /* Records in blocks of samples */
  FNL_WIRE_STACKS_START = 88,
  FNL_WIRE_LOCATION = 89,
  FNL_WIRE_STACKS = 90,
  FNL_WIRE_SAMPLED_THREAD = 91,
  FNL_WIRE_ACTIVITY = 92,

  /* Records that are each alone in a block. FNL_WIRE_PROGRAM identifies a process, and is written
   * wherever one starts to write to a file. */
  FNL_WIRE_PROGRAM = 104,
  FNL_WIRE_NOTES = 105,

  /* Records that the viewer sends to the game */
  FNL_WIRE_HELLO = 112,
  FNL_WIRE_COMMAND = 113,
} FnlWireRecordType;

/* Further values for the enums of <fenceline/trace.h>, which only the wire format has. */
enum
{
  FNL_WIRE_UNIT_MILLISECONDS = 4,
  FNL_WIRE_LOG_FATAL = 4,
  FNL_WIRE_MEMORY_UNKNOWN_KIND = 1 << 3,
};

typedef enum
{
  FNL_WIRE_FLOW_BEGIN,
  FNL_WIRE_FLOW_STEP,
  FNL_WIRE_FLOW_END,
} FnlWireFlowPhase;

typedef enum
{
  FNL_WIRE_REFUSED_TOKEN = 1,
  FNL_WIRE_REFUSED_BUSY = 2,
  FNL_WIRE_REFUSED_USER = 3,
} FnlWireRefusal;

typedef struct
{
  uint8_t type;
  uint8_t codec;
  uint32_t thread;
  uint32_t stored_size;
  uint32_t size;
  uint32_t checksum; /* XXH32 of the payload as stored, after any compression */
  int64_t time;      /* the latest time in the block */
} FnlWireBlockHeader;

/* A record to be written. A NULL string is written as an empty one. */
typedef struct
{
  uint32_t type;
  uint32_t n_numbers;
  uint32_t n_strings;
  const uint64_t *numbers;
  const char *const *strings;
  uint32_t thread; /* 0 means the thread of the record's block */
} FnlWireRecord;

enum
{
  FNL_WIRE_MAX_NUMBERS = 16,
  FNL_WIRE_MAX_STRINGS = 4,
};

/* A record that was read. A field that the record lacks is 0 or empty.
 *
 * The unions name the numbers and the strings of each record type, in their order on the wire.
 * Signed, optional and real numbers are still encoded; see fnl_wire_to_signed() and the like. */
/* clang-format off */
typedef struct
{
  uint64_t type;
  uint64_t thread;
  /* The wire has a delta from the previous record, so reset this to 0 for each block. */
  int64_t time;
  /* The record's bytes in the input, to read numbers that do not fit here. */
  const uint8_t *body, *body_end;
  union
  {
    uint64_t numbers[FNL_WIRE_MAX_NUMBERS];
    uint64_t id; /* the first number, where it is the id of the record's subject */
    /* aliases of numbers[0], for records with a single number */
    uint64_t value, length, kinds, reason;
    struct { uint64_t id, flags, line, track_kind; } site;
    struct { uint64_t id, unit; } counter;
    struct { uint64_t id, type; } queue;
    struct { uint64_t id, category, is_inline; } stat;
    struct { uint64_t count, is_loss, time; } problem;
    struct { uint64_t start, render_thread, rhi_thread, flags; } capture;
    struct { uint64_t id, kind, system_id, order, group_order; } track;
    struct { uint64_t length, n_events, n_bytes; } gap;
    struct { uint64_t length, type, number, reports_open_frames, is_of_layer; } frame;
    struct { uint64_t length, type, number, is_quitting; } open_frame;
    struct { uint64_t thread, nanoseconds; } cpu_time, run_delay;
    struct { uint64_t counter, value; } counter_value;
    struct { uint64_t level, line; } log;
    struct { uint64_t id, phase; } flow;
    struct { uint64_t releaser, release_time; } lock_handover;
    struct { uint64_t id, moment; } task;
    struct { uint64_t task, prerequisite, nests_if_started; } task_depends;
    struct { uint64_t parent, nested; } task_nest;
    /* For both FNL_WIRE_GPU_WORK and FNL_WIRE_GPU_WAIT. */
    struct { uint64_t queue, length, submit_time, submit_thread, frame; } gpu_work;
    struct { uint64_t queue, length, submit_time, submit_thread, frame, has_counts, counts[7]; } gpu_pass;
    struct { uint64_t queue, has_gpu_time, submit_time, submit_thread, frame, fence, value; } gpu_fence;
    struct { uint64_t has_o3de_flags, totals_are_sums, n_unlisted, unlisted_bytes; } memory_begin;
    struct { uint64_t flags, budget, allocated, used; } memory_heap;
    struct { uint64_t flags, budget, allocated, used, dedicated, fragmentation, heap; } memory_pool;
    struct { uint64_t flags, pool, size, fragmentation, usage_flags; } memory_allocation;
    struct { uint64_t stat, is_exclusive; } stat_scope; /* a stat's begin or end */
    struct { uint64_t stat, operation, value; } stat_value;
    struct { uint64_t end, site, lane; } span;
    struct { uint64_t binding, site, to_time, to_thread, to_binding, to_site; } arrow;
    struct { uint64_t length, has_counts, counts[7]; } listed_pass;
    struct { uint64_t wait, length, thread, waker, core, state; } context_switch;
    struct { uint64_t id, flags, line; } location;
    struct { uint64_t first_id, caller_distance, locations[FNL_WIRE_MAX_NUMBERS - 2]; } stacks;
    struct { uint64_t version, type, kinds, enabled; } command;
  };
  union
  {
    const char *strings[FNL_WIRE_MAX_STRINGS]; /* point into the input; may not be UTF-8 */
    const char *name, *text, *token;           /* names for the first string */
    struct { const char *key, *value; } pair;  /* for metadata and arguments */
    struct { const char *name, *group; } grouped; /* for counters and tracks */
    struct { const char *name, *file, *function; } site_text;
    struct { const char *code, *message, *phrase; } problem_text;
    struct { const char *category, *message, *file; } log_text;
    struct { const char *track, *name; } async_text;
    struct { const char *name, *usage; } allocation_text;
    struct { const char *function, *module, *file; } location_text;
  };
} FnlWireFields;
/* clang-format on */

/* A record to write, from the macros that follow. For example:
 *
 *   FNL_WIRE_RECORD (FNL_WIRE_COUNTER, FNL_WIRE_FIELDS (counter, .id = 7, .unit = 0),
 *                    FNL_WIRE_STRINGS ("Enemies"))
 */
#define FNL_WIRE_RECORD(record_type, ...) (&(FnlWireRecord){ .type = (record_type), __VA_ARGS__ })
#define FNL_WIRE_NUMBERS(...)                                                                      \
  .numbers = (const uint64_t[]){ __VA_ARGS__ },                                                    \
  .n_numbers = sizeof ((uint64_t[]){ __VA_ARGS__ }) / sizeof (uint64_t)
#define FNL_WIRE_STRINGS(...)                                                                      \
  .strings = (const char *const[]){ __VA_ARGS__ },                                                 \
  .n_strings = sizeof ((const char *[]){ __VA_ARGS__ }) / sizeof (char *)

/* Macros that set or get the numbers of a record by name, where @layout is a member of
 * FnlWireFields. FNL_WIRE_FIELDS_UP_TO() does not write the fields after @last. */
#define FNL_WIRE_LAYOUT(layout) __typeof__ (((FnlWireFields *) NULL)->layout)
#define FNL_WIRE_INDEX(layout, field)                                                              \
  (offsetof (FNL_WIRE_LAYOUT (layout), field) / sizeof (uint64_t))
#define FNL_WIRE_GET(record, layout, field) ((record)->numbers[FNL_WIRE_INDEX (layout, field)])
#define FNL_WIRE_FIELDS(layout, ...)                                                               \
  .numbers = (const uint64_t *) &(const FNL_WIRE_LAYOUT (layout)){ __VA_ARGS__ },                  \
  .n_numbers = sizeof (FNL_WIRE_LAYOUT (layout)) / sizeof (uint64_t)
#define FNL_WIRE_FIELDS_UP_TO(layout, last, ...)                                                   \
  .numbers = (const uint64_t *) &(const FNL_WIRE_LAYOUT (layout)){ __VA_ARGS__ },                  \
  .n_numbers = FNL_WIRE_INDEX (layout, last) + 1

static inline uint64_t
fnl_wire_from_signed (int64_t value)
{
  return ((uint64_t) value << 1) ^ (uint64_t) (value >> 63);
}

static inline int64_t
fnl_wire_to_signed (uint64_t value)
{
  return (int64_t) ((value >> 1) ^ -(value & 1));
}

/* Encodes a double. Its bytes are swapped, so that the zero bytes of a round number come at the
 * top, where a varint leaves them out. */
static inline uint64_t
fnl_wire_from_double (double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  return __builtin_bswap64 (bits);
}

static inline double
fnl_wire_to_double (uint64_t number)
{
  uint64_t bits = __builtin_bswap64 (number);
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* Encodes an optional number: 0 if it is not @known, or else one more than its encoded signed
 * distance from @base. @base is the record's time for a time, and otherwise 0. */
static inline uint64_t
fnl_wire_from_optional (bool known, int64_t value, int64_t base)
{
  return known ? fnl_wire_from_signed ((int64_t) ((uint64_t) value - (uint64_t) base)) + 1 : 0;
}

/* Decodes the result of fnl_wire_from_optional(). A missing number gives INT64_MIN. */
static inline int64_t
fnl_wire_to_optional (uint64_t number, int64_t base)
{
  return number ? (int64_t) ((uint64_t) base + (uint64_t) fnl_wire_to_signed (number - 1))
                : INT64_MIN;
}

static inline uint64_t
fnl_wire_length (int64_t start, int64_t end)
{
  return end > start ? (uint64_t) end - (uint64_t) start : 0;
}

static inline uint32_t
fnl_wire_load32 (const uint8_t *bytes)
{
  uint32_t value;

  memcpy (&value, bytes, sizeof value);
  return le32toh (value);
}

static inline uint64_t
fnl_wire_load64 (const uint8_t *bytes)
{
  uint64_t value;

  memcpy (&value, bytes, sizeof value);
  return le64toh (value);
}

static inline void
fnl_wire_store32 (uint8_t *bytes, uint32_t value)
{
  value = htole32 (value);
  memcpy (bytes, &value, sizeof value);
}

static inline void
fnl_wire_store64 (uint8_t *bytes, uint64_t value)
{
  value = htole64 (value);
  memcpy (bytes, &value, sizeof value);
}

/* Writes a varint and returns its end. It may overwrite up to FNL_WIRE_MAX_VARINT bytes at @out.
 * The length is in the low bits of the first byte, so neither writing nor reading needs a loop. */
static inline uint8_t *
fnl_wire_put_varint (uint8_t *out, uint64_t value)
{
  unsigned int extra;

  if (__builtin_expect (value >> 56 != 0, 0))
    {
      *out = 0;
      fnl_wire_store64 (out + 1, value);
      return out + FNL_WIRE_MAX_VARINT;
    }

  extra = (63 - (unsigned int) __builtin_clzll (value | 1)) * 37 >> 8; /* 37 / 256 is about 1/7 */
  fnl_wire_store64 (out, (value << 1 | 1) << extra);
  return out + extra + 1;
}

/* Reads a varint and returns its end. FNL_WIRE_MAX_VARINT bytes at @in must be readable. */
static inline const uint8_t *
fnl_wire_get_varint (const uint8_t *in, uint64_t *value)
{
  uint64_t word = fnl_wire_load64 (in);
  unsigned int size;

  if (__builtin_expect ((uint8_t) word == 0, 0))
    {
      *value = fnl_wire_load64 (in + 1);
      return in + FNL_WIRE_MAX_VARINT;
    }

  size = (unsigned int) __builtin_ctzll (word) + 1;
  *value = word << (64 - 8 * size) >> (64 - 7 * size);
  return in + size;
}
