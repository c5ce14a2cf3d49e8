#include "config.h"

#include "fnl-call-site.h"

#include <unistd.h>

/* A module's `calls` has these, or the target of a direct call. */
#define INDIRECT_CALL 0
#define NO_CALL 1

#define LONGEST_CALL 7
#define DIRECT_CALL_SIZE 5

/* The length of the x86-64 instruction "call r/m64" at @code, or 0 if it is another one. */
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

static guint64
read_call (FnlCodePlace place)
{
  const FnlCodeSegment *segment = fnl_module_find_segment (place.module, place.address);
  guint8 code[LONGEST_CALL];
  guint64 end = place.address + 1;

  if (segment == NULL
      || pread (place.module->file->fd, code, sizeof code,
                end - segment->address + segment->offset - sizeof code)
             != sizeof code)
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
fnl_call_site_check (FnlCodePlace place, guint64 *target)
{
  guint64 call;

  *target = 0;

  /* Code that cannot be read has the benefit of the doubt. */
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
