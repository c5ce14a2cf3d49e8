/* Usage: game-extra-end STYLE SPOTS FRAMES OUTER. A game that begins and ends its scopes by hand,
 * and makes extra ends.
 *
 * STYLE is how it calls the library: see `styles`. SPOTS is a bit mask of the spots in a frame that
 * have an extra end, and FRAMES one of the frames that do. OUTER is what is around all frames:
 * "none", "macro", "level" for a hand-begun scope, "long-level", whose end the library cannot
 * wait for, "second-long-level", which follows an extra end, or "deep" for a recursion. With
 * "phases" it plays no frames, and makes no mistake: see play_phases().
 *
 * Times are made up, so that they are exact. A frame of 16 ms has an Update of 8 ms with two Jobs
 * of 2 ms, and a Render of 3 ms. */

#include <fenceline/trace.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define N_FRAMES 6
#define N_DEEP_LEVELS 100
#define MILLISECOND 1000000
#define DOUBLED_END (1u << 6) /* a spot with no work between the extra end and the right one */

/* Keeps a call from becoming a jump, or from being merged with another. */
#define BARRIER() __asm__ volatile("# %0" : : "i"(__LINE__) : "memory")
#define NOINLINE __attribute__ ((noinline))

typedef enum
{
  STYLE_HELPER,     /* the extra ends are in a function of their own */
  STYLE_DIRECT,     /* each extra end is in the function that began the innermost scope */
  STYLE_UNNAMED,    /* calls do not name their function, as those made with an older header */
  STYLE_WRAPPER,    /* one function makes all begins, and one all ends */
  STYLE_REAL_CLOCK, /* like STYLE_HELPER, but the game sleeps, and the library reads the clock */
} Style;

static const char *const styles[] = { "helper", "direct", "unnamed", "wrapper", "real-clock" };

static Style style;
static unsigned long spots;
static int64_t now;

static void
work (int milliseconds)
{
  now += (int64_t) milliseconds * MILLISECOND;
  if (style == STYLE_REAL_CLOCK)
    nanosleep (&(struct timespec){ 0, (long) milliseconds * MILLISECOND }, NULL);
}

static NOINLINE void
wrap_begin (FnlTraceSite *site)
{
  fnl_trace_begin_named_at (site->name, 0, now);
  BARRIER ();
}

static NOINLINE void
wrap_end (void)
{
  fnl_trace_end_at (now);
  BARRIER ();
}

#define BEGIN(name)                                                                                \
  do                                                                                               \
    {                                                                                              \
      static FnlTraceSite site = { name };                                                         \
      if (style == STYLE_WRAPPER)                                                                  \
        wrap_begin (&site);                                                                        \
      else if (style == STYLE_UNNAMED)                                                             \
        (fnl_trace_begin_at) (&site, now);                                                         \
      else if (style == STYLE_REAL_CLOCK)                                                          \
        fnl_trace_begin (&site);                                                                   \
      else                                                                                         \
        fnl_trace_begin_at (&site, now);                                                           \
    }                                                                                              \
  while (0)

#define END()                                                                                      \
  do                                                                                               \
    {                                                                                              \
      if (style == STYLE_WRAPPER)                                                                  \
        wrap_end ();                                                                               \
      else if (style == STYLE_UNNAMED)                                                             \
        (fnl_trace_end_at) (now);                                                                  \
      else if (style == STYLE_REAL_CLOCK)                                                          \
        fnl_trace_end ();                                                                          \
      else                                                                                         \
        fnl_trace_end_at (now);                                                                    \
      BARRIER ();                                                                                  \
    }                                                                                              \
  while (0)

static NOINLINE void
end_in_helper (void)
{
  END ();
}

/* Two milliseconds of work, with an extra end between them if the spot has one. */
#define SPOT(number)                                                                               \
  do                                                                                               \
    {                                                                                              \
      work (1);                                                                                    \
      if (spots & 1u << (number) && style == STYLE_DIRECT)                                         \
        END ();                                                                                    \
      else if (spots & 1u << (number))                                                             \
        end_in_helper ();                                                                          \
      work (1);                                                                                    \
    }                                                                                              \
  while (0)

static NOINLINE void
run_job (void)
{
  BEGIN ("Job");
  SPOT (0);
  END ();
}

static NOINLINE void
update (void)
{
  BEGIN ("Update");
  run_job ();
  SPOT (1);
  run_job ();
  SPOT (2);
  END ();
}

static NOINLINE void
render (void)
{
  BEGIN ("Render");
  work (1);
  SPOT (3);
  if (spots & DOUBLED_END)
    END ();
  END ();
}

static NOINLINE void
play_frame (bool flushes)
{
  BEGIN ("Frame");
  if (flushes)
    fnl_trace_flush ();
  work (1);
  update ();
  SPOT (4);
  render ();
  SPOT (5);
  END ();
}

static NOINLINE void
play (unsigned long faulty_spots, unsigned long faulty_frames, bool flushes)
{
  for (int i = 0; i < N_FRAMES; i++)
    {
      spots = faulty_frames & 1u << i ? faulty_spots : 0;
      play_frame (flushes);
      work (1);
    }
}

/* Opens @depth Levels around the frames. */
static NOINLINE void
recurse (int depth, unsigned long faulty_spots, unsigned long faulty_frames)
{
  BEGIN ("Level");
  if (depth > 1)
    recurse (depth - 1, faulty_spots, faulty_frames);
  else
    play (faulty_spots, faulty_frames, false);
  END ();
}

static NOINLINE void
start_render_phase (bool ends_last_phase)
{
  if (ends_last_phase)
    END ();
  BEGIN ("Render");
  work (3);
}

/* This is correct, but looks like an extra end in a Render: the helper ends that Render, and the
 * usual end of a Render then closes the Update around it. */
static NOINLINE void
play_phases (void)
{
  for (int i = 0; i < N_FRAMES; i++)
    start_render_phase (i > 0);
  END ();

  BEGIN ("Update");
  work (5);
  fnl_trace_flush ();
  start_render_phase (false);
  end_in_helper ();

  for (int i = 0; i < N_FRAMES; i++)
    start_render_phase (true);
  END ();
}

int
main (int argc, char **argv)
{
  unsigned long faulty_spots, faulty_frames;

  if (argc != 5 || fnl_trace_init (NULL) != 0)
    return EXIT_FAILURE;

  while (style < STYLE_REAL_CLOCK && strcmp (argv[1], styles[style]) != 0)
    style++;
  faulty_spots = strtoul (argv[2], NULL, 0);
  faulty_frames = strtoul (argv[3], NULL, 0);
  now = fnl_trace_now () + MILLISECOND;

  if (strcmp (argv[4], "second-long-level") == 0)
    END ();

  if (strcmp (argv[4], "phases") == 0)
    play_phases ();
  else if (strcmp (argv[4], "deep") == 0)
    recurse (N_DEEP_LEVELS, faulty_spots, faulty_frames);
  else if (strstr (argv[4], "level") != NULL)
    {
      BEGIN ("Level");
      play (faulty_spots, faulty_frames, strstr (argv[4], "long-level") != NULL);
      END ();
    }
  else if (strcmp (argv[4], "macro") == 0)
    {
      FNL_TRACE_SCOPE ("Macro");

      now = fnl_trace_now ();
      play (faulty_spots, faulty_frames, false);
    }
  else
    play (faulty_spots, faulty_frames, false);
  return EXIT_SUCCESS;
}
