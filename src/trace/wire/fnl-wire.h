/* The .fnl format and the live protocol: every number that is frozen, and the encoding of integers.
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

typedef enum
{
  FNL_WIRE_BLOCK_DEFINITIONS = 1,
  FNL_WIRE_BLOCK_SCOPES = 2,
  FNL_WIRE_BLOCK_EVENTS = 3,
  FNL_WIRE_BLOCK_WATERMARK = 4,
  FNL_WIRE_BLOCK_END = 5,
  FNL_WIRE_BLOCK_COMMANDS = 6,
  FNL_WIRE_BLOCK_PROGRAM = 7,
} FnlWireBlockType;

typedef enum
{
  FNL_WIRE_CODEC_NONE = 0,
  FNL_WIRE_CODEC_LZ4 = 1,
} FnlWireCodec;

/* The low bits of an entry in a block of scopes. The rest is the time since the entry before. */
typedef enum
{
  FNL_WIRE_SCOPE_END = 0,
  FNL_WIRE_SCOPE_BEGIN = 1,       /* then a site */
  FNL_WIRE_SCOPE_BEGIN_NAMED = 2, /* then flags and a string */
  FNL_WIRE_SCOPE_RECORD = 3,      /* then a record about the innermost open scope */
} FnlWireScopeOp;

#define FNL_WIRE_SCOPE_OP_BITS 2
#define FNL_WIRE_SCOPE_OP_MASK 3u

/* After each: its numbers; its strings. A `?` marks a number that is optional, a `±` a signed one.
 */
typedef enum
{
  /* Definitions */
  FNL_WIRE_PROCESS = 1,        /* pid; name */
  FNL_WIRE_THREAD = 2,         /* thread; name */
  FNL_WIRE_SITE = 3,           /* id, flags, line, track kind; name, file, function */
  FNL_WIRE_COUNTER = 4,        /* id, unit; name, group */
  FNL_WIRE_QUEUE = 5,          /* id, type; name */
  FNL_WIRE_FENCE = 6,          /* fence; name */
  FNL_WIRE_STAT_CATEGORY = 7,  /* id; name */
  FNL_WIRE_STAT = 8,           /* id, category, is inline; name */
  FNL_WIRE_METADATA = 9,       /* ; key, value */
  FNL_WIRE_STAT_METADATA = 10, /* ; key, value */
  FNL_WIRE_PROBLEM = 11,       /* count, is a loss, time?; code, message, phrase */
  FNL_WIRE_KINDS = 12,         /* kinds that are on */
  FNL_WIRE_CAPTURE = 13,       /* ±start, render thread, RHI thread, flags; name */
  FNL_WIRE_REFUSED = 14,       /* reason */
  FNL_WIRE_TRACK = 15,         /* id, kind, system id, ±order, ±group order; name, group */

  /* Arguments: of the innermost scope, or among events of the next span, instant or bookmark */
  FNL_WIRE_ARG_INT = 24,        /* ±value; key */
  FNL_WIRE_ARG_DOUBLE = 25,     /* value; key */
  FNL_WIRE_ARG_STRING = 26,     /* ; key, value */
  FNL_WIRE_ARG_UINT = 27,       /* value; key */
  FNL_WIRE_ARG_JSON = 28,       /* ; key, value */
  FNL_WIRE_ARG_FRAME = 29,      /* ±frame */
  FNL_WIRE_ARG_STATISTICS = 30, /* seven counts, without those of nested passes */

  /* Events */
  FNL_WIRE_GAP = 32,           /* length, events, bytes */
  FNL_WIRE_FRAME = 33,         /* length, type, ±number, open frames are reported */
  FNL_WIRE_CPU_TIME = 34,      /* thread, nanoseconds used in the frame that starts here */
  FNL_WIRE_COUNTER_VALUE = 35, /* counter, value */
  FNL_WIRE_BOOKMARK = 36,      /* ; text */
  FNL_WIRE_LOG = 37,           /* level, line; category, text, file */
  FNL_WIRE_ASYNC_BEGIN = 38,   /* id; track, name */
  FNL_WIRE_ASYNC_END = 39,     /* id */
  FNL_WIRE_FLOW = 40,          /* id, phase; name */
  FNL_WIRE_LOCK_HANDOVER = 41, /* releasing thread, ±time of the release; name */
  FNL_WIRE_TASK = 42,          /* task, moment; name */
  FNL_WIRE_TASK_DEPENDS = 43,  /* task, prerequisite, is nested if the task has started */
  FNL_WIRE_TASK_NEST = 44,     /* parent, nested */
  FNL_WIRE_TASK_WAIT_FOR = 45, /* task, of the wait that begins next */
  FNL_WIRE_TASK_WAIT_BEGIN = 46,
  FNL_WIRE_TASK_WAIT_END = 47,

  /* A submit is three numbers: time?, thread, frame? */
  FNL_WIRE_GPU_WORK = 48,          /* queue, length, submit */
  FNL_WIRE_GPU_WAIT = 49,          /* queue, length, submit */
  FNL_WIRE_GPU_PASS = 50,          /* queue, length, submit, has statistics, seven counts; name */
  FNL_WIRE_GPU_FENCE_SIGNAL = 51,  /* queue, the time is the GPU's, submit, fence, value */
  FNL_WIRE_GPU_FENCE_WAIT = 52,    /* the same */
  FNL_WIRE_GPU_SETTLED = 53,       /* queue */
  FNL_WIRE_MEMORY_BEGIN = 54,      /* usage bits are O3DE's, totals are sums */
  FNL_WIRE_MEMORY_HEAP = 55,       /* flags, budget, allocated, used; name */
  FNL_WIRE_MEMORY_POOL = 56,       /* the same, dedicated, fragmentation, heap?; name */
  FNL_WIRE_MEMORY_ALLOCATION = 57, /* flags, pool, size, fragmentation, usage bits; name, usage */
  FNL_WIRE_MEMORY_END = 58,
  FNL_WIRE_OPEN_FRAME = 59, /* length so far, type, ±number, the game is quitting */

  FNL_WIRE_STAT_BEGIN = 64,  /* stat, is exclusive */
  FNL_WIRE_STAT_END = 65,    /* stat, is exclusive */
  FNL_WIRE_STAT_INT = 66,    /* stat, operation, ±value */
  FNL_WIRE_STAT_DOUBLE = 67, /* stat, operation, value */
  FNL_WIRE_STAT_EVENT = 68,  /* category; text */
  FNL_WIRE_CAPTURE_END = 69,

  /* What only traces from other formats have */
  FNL_WIRE_SPAN = 80,    /* end?, site, lane */
  FNL_WIRE_INSTANT = 81, /* ; text */
  FNL_WIRE_ARROW = 82,   /* binding, site, and of the far end: time?, thread, binding, site; name */
  FNL_WIRE_RUNNING = 83, /* length */
  FNL_WIRE_LISTED_PASS = 84, /* length?, has statistics, seven counts; name */

  /* Alone in a block of its own, wherever a program starts to write to a file */
  FNL_WIRE_PROGRAM = 104, /* pid, start of the process, boot, program */

  /* From the viewer */
  FNL_WIRE_HELLO = 112,   /* ; token */
  FNL_WIRE_COMMAND = 113, /* version, type, kinds, enabled; text */
} FnlWireRecordType;

/* Values that go on from the enums of <fenceline/trace.h>. */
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
  uint32_t checksum; /* of the stored bytes */
  int64_t time;      /* the latest in the block */
} FnlWireBlockHeader;

/* A record to be written. NULL is an empty string. */
typedef struct
{
  uint32_t type;
  uint32_t n_numbers;
  uint32_t n_strings;
  const uint64_t *numbers;
  const char *const *strings;
  uint32_t thread; /* 0 for that of its block */
} FnlWireRecord;

/* For instance: FNL_WIRE_RECORD (FNL_WIRE_THREAD, FNL_WIRE_NUMBERS (7), FNL_WIRE_STRINGS ("Main"))
 */
#define FNL_WIRE_RECORD(record_type, ...) (&(FnlWireRecord){ .type = (record_type), __VA_ARGS__ })
#define FNL_WIRE_NUMBERS(...)                                                                      \
  .numbers = (const uint64_t[]){ __VA_ARGS__ },                                                    \
  .n_numbers = sizeof ((uint64_t[]){ __VA_ARGS__ }) / sizeof (uint64_t)
#define FNL_WIRE_STRINGS(...)                                                                      \
  .strings = (const char *const[]){ __VA_ARGS__ },                                                 \
  .n_strings = sizeof ((const char *[]){ __VA_ARGS__ }) / sizeof (char *)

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

/* Swapped, so that the zeros of a round number are at the top, where they take no room. */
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

/* 0 when it is missing, or else one more than its signed distance from @base: the record's time for
 * a time, and otherwise 0. */
static inline uint64_t
fnl_wire_from_optional (bool known, int64_t value, int64_t base)
{
  return known ? fnl_wire_from_signed ((int64_t) ((uint64_t) value - (uint64_t) base)) + 1 : 0;
}

/* INT64_MIN when it is missing. */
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

/* The length of a varint is in the low bits of its first byte, so neither end needs a loop. This
 * writes to FNL_WIRE_MAX_VARINT bytes, and returns the end of those that count. */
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

  extra = (63 - (unsigned int) __builtin_clzll (value | 1)) * 37 >> 8; /* divides by 7 */
  fnl_wire_store64 (out, (value << 1 | 1) << extra);
  return out + extra + 1;
}

/* Reads from FNL_WIRE_MAX_VARINT bytes, and returns the end of those that count. */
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
