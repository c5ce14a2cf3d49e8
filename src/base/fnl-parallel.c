#include "config.h"

#include "fnl-parallel.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define BACKGROUND_NICENESS 15

/* One parallel loop. It is reference-counted, as a pool thread may start after the loop is over. */
typedef struct
{
  FnlParallelFunc func;
  gpointer data;
  gsize count;
  atomic_size_t next;
  atomic_size_t n_done;
  atomic_uint n_joined;
  atomic_uint references;
  GMutex mutex;
  GCond all_done;
} Loop;

/* ThreadSanitizer cannot see GLib's locks. This is incremented before a loop is queued and loaded
 * in the pool thread, only so that the sanitizer sees the queuing happen first. */
static atomic_uint n_loops;

static _Thread_local gboolean is_in_background;

static void
loop_unref (Loop *loop)
{
  if (atomic_fetch_sub (&loop->references, 1) > 1)
    return;

  g_mutex_clear (&loop->mutex);
  g_cond_clear (&loop->all_done);
  g_free (loop);
}

static void
take_part (Loop *loop)
{
  guint worker = atomic_fetch_add (&loop->n_joined, 1);
  gsize n_done = 0;

  for (gsize index; (index = atomic_fetch_add (&loop->next, 1)) < loop->count; n_done++)
    loop->func (index, worker, loop->data);

  if (atomic_fetch_add (&loop->n_done, n_done) + n_done == loop->count)
    {
      g_mutex_lock (&loop->mutex);
      g_cond_signal (&loop->all_done);
      g_mutex_unlock (&loop->mutex);
    }
}

static void
run_pool_job (gpointer job, gpointer is_background_pool)
{
  if (is_background_pool && !is_in_background)
    fnl_parallel_lower_priority ();

  atomic_load (&n_loops);
  take_part (job);
  loop_unref (job);
}

guint
fnl_parallel_get_n_workers (void)
{
  static gsize n_workers;

  if (g_once_init_enter (&n_workers))
    g_once_init_leave (&n_workers, g_get_num_processors ());

  return n_workers;
}

void
fnl_parallel_lower_priority (void)
{
  /* On Linux, setpriority() with a thread id affects only that thread. */
  setpriority (PRIO_PROCESS, (id_t) gettid (), BACKGROUND_NICENESS);
  is_in_background = TRUE;
}

/* Returns the thread pool for the caller's priority. The low-priority pool is exclusive, or GLib
 * would reuse its niced threads for other work. */
static GThreadPool *
get_pool (void)
{
  static GThreadPool *pools[2];
  GThreadPool **pool = &pools[is_in_background];

  if (g_once_init_enter (pool))
    g_once_init_leave (pool, g_thread_pool_new (run_pool_job, GINT_TO_POINTER (is_in_background),
                                                (int) fnl_parallel_get_n_workers (),
                                                is_in_background, NULL));

  return *pool;
}

void
fnl_parallel_for (gsize count, FnlParallelFunc func, gpointer data)
{
  guint n_workers = MIN (fnl_parallel_get_n_workers (), count);
  Loop *loop;

  if (n_workers <= 1)
    {
      for (gsize i = 0; i < count; i++)
        func (i, 0, data);
      return;
    }

  loop = g_new (Loop, 1);
  *loop = (Loop){ .func = func, .data = data, .count = count, .references = n_workers };
  g_mutex_init (&loop->mutex);
  g_cond_init (&loop->all_done);
  atomic_fetch_add (&n_loops, 1);

  for (guint i = 1; i < n_workers; i++)
    g_thread_pool_push (get_pool (), loop, NULL);
  take_part (loop);

  g_mutex_lock (&loop->mutex);
  while (atomic_load (&loop->n_done) < count)
    g_cond_wait (&loop->all_done, &loop->mutex);
  g_mutex_unlock (&loop->mutex);
  loop_unref (loop);
}
