/* The source of the fuzzer's seeds, which docs/fuzzing.md says how to build. */

#include <alloca.h>

#include "trap.h"

extern "C" int report (const void *data, int size);

namespace ai
{
namespace
{
struct Grid
{
  __attribute__ ((always_inline)) int
  Cost (int cell) const
  {
    return report (this, cell) + report (&cell, 1);
  }
};
}

NOT_INLINED int
Plan (int size)
{
  alignas (64) char aligned[64];

  return report (alloca (size), size) + report (aligned, size);
}

NOT_INLINED int
Search (int size)
{
  return report (alloca (size), size) + Grid ().Cost (size);
}

int
Update (int count)
{
  int total = 0;

  for (int i = 0; i < count; i++)
    total += Grid ().Cost (i) * Plan (i) + Search (total);

  return total;
}
}
