#include "config.h"

#include "fnl-machine-code.h"

#include <unistd.h>

/* The values in a module's `calls` cache: one of these two, or the target of a direct call. */
#define INDIRECT_CALL 0
#define NO_CALL 1

#define LONGEST_CALL 7
#define DIRECT_CALL_SIZE 5
#define LONGEST_PROLOGUE 256

/* The length of the x86-64 instruction "call r/m64" at @code, or 0 for any other instruction. */
static guint
measure_indirect_call (const guint8 *code, guint available)
{
  guint mode = code[1] >> 6;
  guint base = code[1] & 7;
  gboolean has_index = mode != 3 && base == 4;

  if (code[0] != 0xff || (code[1] >> 3 & 7) != 2 || (has_index && available < 3))
    return 0;
  if (has_index)
    base = code[2] & 7;

  return 2 + has_index + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static gboolean
read_code (const FnlModule *module, guint64 address, guint8 *code, gssize size)
{
  const FnlCodeSegment *segment = fnl_module_find_segment (module, address + size - 1);

  return segment != NULL
         && pread (module->file->fd, code, size, address - segment->address + segment->offset)
                == size;
}

static guint64
read_call (FnlCodePlace place)
{
  guint8 code[LONGEST_CALL];
  guint64 end = place.address + 1;

  if (!read_code (place.module, end - sizeof code, code, sizeof code))
    return NO_CALL;

  if (code[sizeof code - DIRECT_CALL_SIZE] == 0xe8)
    {
      gint32 distance;

      memcpy (&distance, code + sizeof code - sizeof distance, sizeof distance);
      if (end + distance != FNL_ID_MAP_MISSING
          && fnl_module_find_segment (place.module, end + distance) != NULL)
        return end + distance;
    }

  for (guint size = 2; size <= sizeof code; size++)
    if (measure_indirect_call (code + sizeof code - size, size) == size)
      return INDIRECT_CALL;

  return NO_CALL;
}

gboolean
fnl_code_is_call (FnlCodePlace place, guint64 *target)
{
  guint64 call;

  *target = 0;

  /* If the module's code cannot be read, assume that it has a call there. */
  if (place.module == NULL || place.module->file == NULL)
    return place.module != NULL;

  if ((call = fnl_id_map_lookup (&place.module->calls, place.address)) == FNL_ID_MAP_MISSING)
    {
      call = read_call (place);
      fnl_id_map_insert (&place.module->calls, place.address, call);
    }

  if (call != NO_CALL)
    *target = call;

  return call != NO_CALL;
}

/* Compilers mix other instructions into a prologue, so this only searches for the bytes of
 * "sub $N, %rsp". */
guint32
fnl_code_measure_variables (FnlCodePlace function, guint64 end)
{
  guint8 code[LONGEST_PROLOGUE + sizeof (guint32)] = { 0 };
  gsize size = MIN (end - function.address, LONGEST_PROLOGUE);
  guint32 amount;

  if (function.address == 0 || !read_code (function.module, function.address, code, size))
    return 0;

  for (const guint8 *at = code; at + 4 <= code + size; at++)
    if (memcmp (at, "\x48\x83\xec", 3) == 0)
      return at[3];
    /* Compilers write "add $-128, %rsp", which is shorter than "sub $128, %rsp". */
    else if (memcmp (at, "\x48\x83\xc4\x80", 4) == 0)
      return 128;
    else if (memcmp (at, "\x48\x81\xec", 3) == 0)
      {
        memcpy (&amount, at + 3, sizeof amount);
        return amount;
      }

  return 0;
}
