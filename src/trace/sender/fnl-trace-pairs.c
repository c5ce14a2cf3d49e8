#include "fnl-trace-pairs.h"

#include <string.h>

#define TABLE_BITS 15
#define TABLE_SIZE (1u << TABLE_BITS)

typedef enum
{
  FACT_ENDS_SCOPE = 1, /* a given call site of fnl_trace_end() has closed a given scope */
  FACT_ENDS_ANY,
  FACT_ENDS_SEVERAL,
} Fact;

/* A hash set with open addressing, in which 0 is a free slot. It is cleared when half full. */
static uint64_t facts[TABLE_SIZE];
static uint32_t n_facts;

static uint64_t
pack (Fact fact, uint64_t origin, uint32_t key)
{
  return (uint64_t) fact << 61 | (uint64_t) fnl_trace_origin_get_place (origin) << 32 | key;
}

static uint64_t *
find_slot (uint64_t packed)
{
  uint32_t index = (uint32_t) (packed * UINT64_C (0x9e3779b97f4a7c15) >> (64 - TABLE_BITS));

  while (facts[index] != 0 && facts[index] != packed)
    index = (index + 1) % TABLE_SIZE;
  return &facts[index];
}

/* Adds @packed to the hash set, and returns whether it was new. */
static bool
add (uint64_t packed)
{
  uint64_t *slot = find_slot (packed);

  if (*slot != 0)
    return false;

  n_facts++;
  *slot = packed;
  return true;
}

/* Names get an FNV-1a hash. Digits are skipped, so that "Tile 1" and "Tile 2" are one scope. */
uint32_t
fnl_trace_pairs_make_key (uint32_t site, const char *name)
{
  uint32_t hash = 2166136261u;

  if (name == NULL)
    return site;

  for (; *name != 0; name++)
    if (*name < '0' || *name > '9')
      hash = (hash ^ (uint8_t) *name) * 16777619u;
  return hash;
}

void
fnl_trace_pairs_learn (uint32_t key, uint64_t origin)
{
  if (n_facts >= TABLE_SIZE / 2)
    {
      memset (facts, 0, sizeof facts);
      n_facts = 0;
    }

  if (add (pack (FACT_ENDS_SCOPE, origin, key)) && !add (pack (FACT_ENDS_ANY, origin, 0)))
    add (pack (FACT_ENDS_SEVERAL, origin, 0));
}

FnlTraceFit
fnl_trace_pairs_rate (FnlTraceBegin begin, uint64_t origin)
{
  bool is_same = fnl_trace_origin_is_in (origin, begin.function);

  if ((is_same && begin.function == FNL_TRACE_WAIT_FUNCTION)
      || *find_slot (pack (FACT_ENDS_SCOPE, origin, begin.key)) != 0)
    return FNL_TRACE_FIT_KNOWN;
  return is_same ? FNL_TRACE_FIT_SAME_FUNCTION : FNL_TRACE_FIT_FOREIGN;
}

bool
fnl_trace_pairs_is_shared (uint64_t origin)
{
  return *find_slot (pack (FACT_ENDS_SEVERAL, origin, 0)) != 0;
}
