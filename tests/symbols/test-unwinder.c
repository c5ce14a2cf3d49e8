#include "config.h"

#include "test-symbols.h"

static void
test_chain (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "chain");

  assert_stack (tracee, TO_MAIN CHAIN);
  assert_problems (tracee->modules, "");
}

static void
test_frame_pointers (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (FRAMED_PROGRAM, "chain");

  assert_stack (tracee, TO_MAIN CHAIN);

  tracee->copy.registers.known = 1U << FNL_REGISTER_IP | 1U << FNL_REGISTER_SP;
  assert_stack (tracee, TO_MAIN CHAIN " ?");
}

static void
test_thread (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "thread");

  assert_stack (tracee, "| > run_thread" CHAIN);
}

static void
test_signal (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "signal");

  assert_stack (tracee, TO_MAIN " > fault_at_once > * > handle_signal > leaf");
}

/* Prologues, epilogues and stubs each have rules of their own. */
static void
test_every_instruction (void)
{
  static const char *const visits[] = { "@plt", "* > compare_numbers", "realign > with_alloca",
                                        "* > count_signal" };
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "work");
  gboolean was_in_vdso = FALSE;
  guint visited = 0;

  for (;; fnl_test_tracee_step (tracee))
    {
      g_autofree char *stack = fnl_test_tracee_dup_stack (tracee);
      FnlCodeId code = fnl_address_space_get_code (tracee->space,
                                                   tracee->copy.registers.values[FNL_REGISTER_IP]);
      guint n_locations;

      if (!g_str_has_prefix (stack, TO_MAIN " > work"))
        g_error ("The stack is %s", stack);
      if (g_str_has_suffix (stack, "leaf"))
        break;

      for (gsize i = 0; i < G_N_ELEMENTS (visits); i++)
        visited |= g_str_has_suffix (stack, visits[i]) << i;
      was_in_vdso |= g_str_equal (
          fnl_symbolizer_resolve (tracee->symbolizer, code, &n_locations)[0]->location.module,
          "[vdso]");
    }

  g_assert_cmphex (visited, ==, (1U << G_N_ELEMENTS (visits)) - 1);
  g_assert_true (was_in_vdso);
  assert_problems (tracee->modules, "");
}

/* The dynamic linker's entry has no rules. */
static void
test_before_main (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_new ((const char *[]){ C_PROGRAM, NULL });

  fnl_test_tracee_read_maps (tracee);

  for (int i = 0; i < 200; i++, fnl_test_tracee_step (tracee))
    assert_stack (tracee, "|");
}

static void
test_missing_bp (void)
{
  g_autoptr (FnlTestTracee) plain = fnl_test_tracee_trap (C_PROGRAM, "chain");
  g_autoptr (FnlTestTracee) framed = fnl_test_tracee_trap (C_PROGRAM, "alloca");
  g_autoptr (FnlTestTracee) decoyed = fnl_test_tracee_trap (C_PROGRAM, "decoy");
  g_autoptr (FnlTestTracee) late = fnl_test_tracee_trap (C_PROGRAM, "late-alloca");
  const guint32 known = 1U << FNL_REGISTER_IP | 1U << FNL_REGISTER_SP;

  assert_stack (framed, TO_MAIN " > with_alloca > leaf");

  plain->copy.registers.known = framed->copy.registers.known = decoyed->copy.registers.known =
      known;
  assert_stack (plain, TO_MAIN CHAIN);
  assert_stack (framed, TO_MAIN " > with_alloca > leaf ?");
  assert_stack (decoyed, TO_MAIN " > after_decoy > with_alloca > leaf ?");

  late->copy.registers.known = known;
  assert_stack (late, TO_MAIN " > late_alloca > leaf ?");

  /* No guess is taken unless it leads to the entry. */
  framed->copy.stack_size = 320;
  assert_stack (framed, "... > with_alloca > leaf");
}

static void
test_too_deep (void)
{
  g_autoptr (FnlTestTracee) tracee =
      fnl_test_tracee_new ((const char *[]){ C_PROGRAM, "recurse", "600", NULL });
  FnlUnwoundStack stack;

  fnl_test_tracee_run_to_trap (tracee);
  fnl_test_tracee_read_maps (tracee);
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &stack);

  g_assert_cmpuint (stack.n_frames, ==, FNL_MAX_STACK_FRAMES);
  g_assert_false (stack.is_whole);
}

static void
test_cannot_start (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "chain");
  FnlUnwoundStack stack;

  tracee->copy.is_32_bit = TRUE;
  assert_stack (tracee, "... > leaf");

  tracee->copy.is_32_bit = FALSE;
  tracee->copy.registers.known = 1U << FNL_REGISTER_IP;
  assert_stack (tracee, "... > leaf");

  fnl_address_space_clear (tracee->space);
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &tracee->copy, &stack);
  g_assert_true (stack.met_unknown_address);
  assert_stack (tracee, "... > unknown");
}

/* Each copy has an allocation of its own, so that a read past its end is seen. */
static void
unwind_part (FnlTestTracee *tracee, FnlStackCopy copy, gsize size, FnlUnwoundStack *stack)
{
  g_autofree guint8 *bytes = g_memdup2 (copy.stack, size);

  copy.stack = bytes;
  copy.stack_size = size;
  fnl_unwinder_unwind (tracee->unwinder, tracee->space, &copy, stack);
}

static void
test_cut_copies (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "signal");
  FnlUnwoundStack whole;
  FnlUnwoundStack part = { .n_frames = 1 };

  unwind_part (tracee, tracee->copy, tracee->copy.stack_size, &whole);

  for (gsize size = 0; !part.is_whole; size++)
    {
      guint n_before = part.n_frames;

      g_assert_cmpuint (size, <=, tracee->copy.stack_size);
      unwind_part (tracee, tracee->copy, size, &part);

      g_assert_cmpuint (part.n_frames, >=, n_before);
      g_assert_cmpint (part.is_whole, ==, part.n_frames == whole.n_frames);
      g_assert_cmpmem (part.frames, part.n_frames * sizeof (FnlCodeId), whole.frames,
                       part.n_frames * sizeof (FnlCodeId));
    }
}

/* Pure noise would end every walk at once, so most words point into code or into the stack. */
static guint64
make_word (GRand *rand, const GArray *addresses, guint64 sp, gsize size)
{
  switch (g_rand_int_range (rand, 0, 8))
    {
    case 0:
      return (guint64) g_rand_int (rand) << 32 | g_rand_int (rand);
    case 1:
    case 2:
      return sp + g_rand_int_range (rand, -4, size / 8 + 4) * 8;
    default:
      return g_array_index (addresses, guint64, g_rand_int_range (rand, 0, addresses->len));
    }
}

static void
test_random_stacks (void)
{
  g_autoptr (FnlTestTracee) tracee = fnl_test_tracee_trap (C_PROGRAM, "work");
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GRand) rand = g_rand_new_with_seed (20);
  guint n_deep = 0;

  for (int i = 0; i < 3000; i++, fnl_test_tracee_step (tracee))
    g_array_append_val (addresses, tracee->copy.registers.values[FNL_REGISTER_IP]);

  for (int round = 0; round < 5000; round++)
    {
      g_autoptr (FnlUnwinder) cold = fnl_unwinder_new (tracee->modules);
      guint64 words[256];
      gsize size = g_rand_int_range (rand, 0, sizeof words + 1);
      guint64 sp = round % 8 == 0 ? -(guint64) g_rand_int_range (rand, 0, 2048) : 0x7000000;
      FnlStackCopy copy = { .stack = (const guint8 *) words, .stack_size = size };
      FnlUnwoundStack stack;
      FnlUnwoundStack again;

      for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
        words[i] = make_word (rand, addresses, sp, size);
      for (FnlRegister i = 0; i < FNL_N_REGISTERS; i++)
        if (i == FNL_REGISTER_IP || g_rand_boolean (rand))
          fnl_registers_set (&copy.registers, i, make_word (rand, addresses, sp, size));
      fnl_registers_set (&copy.registers, FNL_REGISTER_SP, sp);

      unwind_part (tracee, copy, size, &stack);
      g_assert_cmpuint (stack.n_frames, >=, 1);
      g_assert_cmpuint (stack.n_frames, <=, FNL_MAX_STACK_FRAMES);
      g_assert_false (stack.is_whole && stack.met_unknown_address);
      g_assert_false (stack.is_guess && !stack.is_whole);
      for (guint i = 1; i < stack.n_frames; i++)
        g_assert_cmpuint (stack.frames[i], !=, FNL_CODE_ID_UNKNOWN);

      /* The cache of rules makes no difference. */
      fnl_unwinder_unwind (cold, tracee->space, &copy, &again);
      g_assert_cmpmem (stack.frames, stack.n_frames * sizeof (FnlCodeId), again.frames,
                       again.n_frames * sizeof (FnlCodeId));
      n_deep += stack.n_frames > 3;
    }

  g_assert_cmpuint (n_deep, >, 100);
}

void
add_unwinder_tests (void)
{
  g_test_add_func ("/unwinder/chain", test_chain);
  g_test_add_func ("/unwinder/frame-pointers-without-pie", test_frame_pointers);
  g_test_add_func ("/unwinder/thread", test_thread);
  g_test_add_func ("/unwinder/signal", test_signal);
  g_test_add_func ("/unwinder/every-instruction", test_every_instruction);
  g_test_add_func ("/unwinder/before-main", test_before_main);
  g_test_add_func ("/unwinder/missing-bp", test_missing_bp);
  g_test_add_func ("/unwinder/too-deep", test_too_deep);
  g_test_add_func ("/unwinder/cannot-start", test_cannot_start);
  g_test_add_func ("/unwinder/cut-copies", test_cut_copies);
  g_test_add_func ("/unwinder/random-stacks", test_random_stacks);
}
