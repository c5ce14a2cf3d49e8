/* Allocates large buffers on huge pages, which saves page faults and TLB misses. */

#pragma once

#include <glib.h>
#include <sys/mman.h>

#define FNL_HUGE_PAGE_SIZE (1 << 21)

/* Allocates @size bytes, which must be a power of two, and aligns them to @size or to a huge page,
 * whichever is smaller. Free them with g_aligned_free(). */
static inline gpointer
fnl_alloc_on_huge_pages (gsize size)
{
  gpointer memory = g_aligned_alloc (1, size, MIN (size, FNL_HUGE_PAGE_SIZE));

#ifdef MADV_HUGEPAGE
  if (size >= FNL_HUGE_PAGE_SIZE)
    madvise (memory, size, MADV_HUGEPAGE);
#endif

  return memory;
}
