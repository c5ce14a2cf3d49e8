/* The CPU time to unwind a sample, against libdwfl on the same copies, and whether the two agree.
 * Arguments name another program to sample, which must run for some seconds. */

#include "config.h"

#include <elfutils/libdwfl.h>

#include "fnl-basics.h"
#include "fnl-bench.h"
#include "fnl-test-tracee.h"

#define N_SAMPLES 3000
#define COPY_SIZE 32768
#define N_ROUNDS 5

static const char python_script[] =
    "import ast, inspect, json\n"
    "source = inspect.getsource(inspect)\n"
    "while True:\n"
    "    json.dumps(ast.dump(ast.parse(source)).split(), indent=1)\n"
    "    compile(source, 'inspect', 'exec')\n";

typedef struct
{
  FnlTestTracee *tracee;
  GArray *copies; /* FnlStackCopy, which own their bytes */
  Dwfl *dwfl;

  /* Of libdwfl's walk. */
  const FnlStackCopy *copy;
  guint64 addresses[FNL_MAX_STACK_FRAMES];
  guint n_addresses;
} Bench;

static pid_t
next_thread (Dwfl *dwfl, void *data, void **thread_data)
{
  const Bench *bench = data;
  gboolean is_first = *thread_data == NULL;

  *thread_data = data;

  return is_first ? bench->tracee->pid : 0;
}

static bool
read_memory (Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *data)
{
  const FnlStackCopy *copy = ((const Bench *) data)->copy;
  guint64 offset = address - copy->registers.values[FNL_REGISTER_SP];

  if (offset > copy->stack_size - sizeof *value)
    return false;

  memcpy (value, copy->stack + offset, sizeof *value);

  return true;
}

static bool
set_registers (Dwfl_Thread *thread, void *data)
{
  const Bench *bench = data;

  return dwfl_thread_state_registers (thread, 0, FNL_N_REGISTERS, bench->copy->registers.values);
}

static int
add_frame (Dwfl_Frame *frame, void *data)
{
  Bench *bench = data;
  bool is_interrupted;
  Dwarf_Addr address;

  if (bench->n_addresses == FNL_MAX_STACK_FRAMES || !dwfl_frame_pc (frame, &address, NULL))
    return DWARF_CB_ABORT;

  /* Asking libdwfl would cost it another step, and the programs have no signal handlers. */
  is_interrupted = bench->n_addresses == 0;
  bench->addresses[bench->n_addresses++] = address - !is_interrupted;

  return DWARF_CB_OK;
}

static int
find_no_debug_file (Dwfl_Module *module,
                    void **data,
                    const char *name,
                    Dwarf_Addr base,
                    const char *path,
                    const char *link,
                    GElf_Word crc,
                    char **found)
{
  return -1;
}

static void
open_dwfl (Bench *bench)
{
  static const Dwfl_Callbacks files = { dwfl_linux_proc_find_elf, find_no_debug_file };
  static const Dwfl_Thread_Callbacks threads = { next_thread, NULL, read_memory, set_registers };

  bench->dwfl = dwfl_begin (&files);
  g_assert_cmpint (dwfl_linux_proc_report (bench->dwfl, bench->tracee->pid), ==, 0);
  dwfl_report_end (bench->dwfl, NULL, NULL);
  g_assert_true (dwfl_attach_state (bench->dwfl, NULL, bench->tracee->pid, &threads, bench));
}

static void
walk_with_dwfl (Bench *bench, const FnlStackCopy *copy)
{
  bench->copy = copy;
  bench->n_addresses = 0;
  dwfl_getthread_frames (bench->dwfl, bench->tracee->pid, add_frame, bench);
}

/* In microseconds for a sample. */
static double
time_pass (Bench *bench, gboolean uses_dwfl)
{
  double start = fnl_bench_thread_seconds ();
  FnlUnwoundStack stack;

  FNL_ARRAY_FOREACH (const FnlStackCopy, copy, bench->copies)
    if (uses_dwfl)
      walk_with_dwfl (bench, copy);
    else
      fnl_unwinder_unwind (bench->tracee->unwinder, bench->tracee->space, copy, &stack);

  return (fnl_bench_thread_seconds () - start) * 1e6 / bench->copies->len;
}

static gboolean
are_same (const FnlUnwoundStack *a, const FnlUnwoundStack *b)
{
  return a->n_frames == b->n_frames
         && memcmp (a->frames, b->frames, a->n_frames * sizeof (FnlCodeId)) == 0;
}

/* Also unwinds each copy with only IP and SP, which is all that is known of a blocked thread. */
static void
check_results (Bench *bench, const char *name)
{
  FnlTestTracee *tracee = bench->tracee;
  guint n_frames = 0;
  guint n_whole = 0;
  guint n_agreed = 0;
  guint n_contradicted = 0;
  guint n_guessed = 0;
  guint n_guessed_right = 0;

  FNL_ARRAY_FOREACH (const FnlStackCopy, copy, bench->copies)
    {
      FnlStackCopy blocked = *copy;
      FnlUnwoundStack stack;
      FnlUnwoundStack other;

      fnl_unwinder_unwind (tracee->unwinder, tracee->space, copy, &stack);
      n_frames += stack.n_frames;
      n_whole += stack.is_whole;

      walk_with_dwfl (bench, copy);
      for (other.n_frames = 0; other.n_frames < bench->n_addresses; other.n_frames++)
        other.frames[other.n_frames] =
            fnl_address_space_get_code (tracee->space, bench->addresses[other.n_frames]);
      n_agreed += are_same (&stack, &other);
      n_contradicted += memcmp (stack.frames, other.frames,
                                MIN (stack.n_frames, other.n_frames) * sizeof (FnlCodeId))
                        != 0;

      blocked.registers.known = 1U << FNL_REGISTER_IP | 1U << FNL_REGISTER_SP;
      fnl_unwinder_unwind (tracee->unwinder, tracee->space, &blocked, &other);
      n_guessed += other.is_guess;
      n_guessed_right += other.is_guess && are_same (&stack, &other);
    }

  g_print (
      "%s: %u samples of %.1f frames, %u whole; libdwfl has the same stack for %u, and another "
      "caller for %u\n",
      name, N_SAMPLES, (double) n_frames / N_SAMPLES, n_whole, n_agreed, n_contradicted);
  g_print ("%s: without BP, %u stacks were guessed, and %u of those are right\n", name, n_guessed,
           n_guessed_right);
  g_assert_cmpuint (n_contradicted, <=, N_SAMPLES / 100);
}

static void
measure (const char *name, const char *const *argv)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_new (argv);
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (FnlStackCopy));
  g_autofree char *what = g_strdup_printf ("%s: CPU time to unwind a sample", name);
  Bench bench = { tracee, copies };
  double ours[N_ROUNDS];
  double theirs[N_ROUNDS];

  fnl_test_tracee_run_for (tracee, G_USEC_PER_SEC / 4);

  while (copies->len < N_SAMPLES)
    {
      FnlStackCopy copy;

      fnl_test_tracee_run_for (tracee, 500);
      copy = tracee->copy;
      copy.stack_size = MIN (copy.stack_size, COPY_SIZE);
      copy.stack = g_memdup2 (copy.stack, copy.stack_size);
      g_array_append_val (copies, copy);
    }

  fnl_test_tracee_read_maps (tracee);
  open_dwfl (&bench);
  g_print ("%s: the first pass takes %.3g us a sample\n", name, time_pass (&bench, FALSE));

  for (int round = 0; round < N_ROUNDS; round++)
    {
      ours[round] = time_pass (&bench, FALSE);
      theirs[round] = time_pass (&bench, TRUE);
    }

  check_results (&bench, name);
  fnl_bench_report_limit (what, fnl_bench_find_spread (ours, N_ROUNDS).median, "us", 5);
  fnl_bench_report_spreads (what, fnl_bench_find_spread (ours, N_ROUNDS),
                            fnl_bench_find_spread (theirs, N_ROUNDS), "us", 0.2);

  dwfl_end (bench.dwfl);
  FNL_ARRAY_FOREACH (const FnlStackCopy, copy, copies)
    g_free ((gpointer) copy->stack);
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    measure (argv[1], (const char *const *) argv + 1);
  else
    {
      measure ("C++", (const char *[]){ CPP_PROGRAM, "work", NULL });
      measure ("Python", (const char *[]){ "/usr/bin/python3", "-I", "-c", python_script, NULL });
    }

  return 0;
}
