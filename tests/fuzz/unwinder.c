/* The input is an ELF file, which is mapped, unwound and named. The stacks are made from its hash,
 * of words that point into the file and into themselves. */

#include "config.h"

#include <unistd.h>
#include <xxhash.h>

#include "fnl-basics.h"
#include "fnl-fuzz.h"
#include "fnl-phrase.h"
#include "fnl-symbolizer.h"
#include "fnl-unwinder.h"

#define CODE_START 0x10000000
#define STACK_START 0x70000000
#define N_STACKS 64
#define N_WORDS 32

/* The seeds have their code within this many bytes of their start. */
#define CODE_SIZE 0x800

static guint64
make_word (GRand *rand)
{
  if (g_rand_int_range (rand, 0, 4) == 0)
    return STACK_START + g_rand_int_range (rand, 0, N_WORDS) * sizeof (guint64);

  return CODE_START + g_rand_int_range (rand, 0, CODE_SIZE);
}

/* Returns whether a line is known. */
static gboolean
name_code (FnlSymbolizer *symbolizer, FnlCodeId code)
{
  guint n_locations;
  const FnlNamedLocation *const *named = fnl_symbolizer_resolve (symbolizer, code, &n_locations);

  g_assert_cmpuint (n_locations, >, 0);

  for (guint i = 0; i < n_locations && code != FNL_CODE_ID_UNKNOWN; i++)
    g_assert_true (g_utf8_validate (named[i]->location.function, -1, NULL));

  return named[0]->location.line > 0;
}

static void
check_problems (FnlModuleSet *modules)
{
  g_autoptr (GArray) problems = fnl_module_set_take_problems (modules);

  if (problems != NULL)
    FNL_ARRAY_FOREACH (const FnlModuleProblem, problem, problems)
      {
        g_autofree char *message = fnl_phrase_dup_english (problem->phrase);

        g_assert_true (g_utf8_validate (message, -1, NULL));
      }
}

gboolean
fnl_fuzz_unwinder (const FnlFuzzInput *input)
{
  g_autofree char *path = g_build_filename (input->scratch, "module.so", NULL);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree guint64 *words = g_new (guint64, N_WORDS);
  g_autoptr (GRand) rand = g_rand_new_with_seed (XXH32 (input->data, input->size, 0));
  g_autoptr (FnlModuleSet) modules = fnl_module_set_new ();
  g_autoptr (FnlAddressSpace) space = fnl_address_space_new (modules, getpid ());
  g_autoptr (FnlUnwinder) unwinder = fnl_unwinder_new (modules);
  g_autoptr (FnlSymbolizer) symbolizer = fnl_symbolizer_new (modules);
  gboolean has_lines = FALSE;

  unlink (path);
  g_assert_true (g_file_set_contents_full (path, (const char *) input->data, input->size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  fnl_address_space_add (space, &(FnlMapping){ CODE_START, CODE_SIZE, 0, absolute });

  for (int round = 0; round < N_STACKS; round++)
    {
      FnlStackCopy copy = { .stack = (const guint8 *) words,
                            .stack_size = N_WORDS * sizeof *words };
      FnlUnwoundStack stack;

      for (int i = 0; i < N_WORDS; i++)
        words[i] = make_word (rand);
      for (FnlRegister i = 0; i < FNL_N_REGISTERS; i++)
        if (i == FNL_REGISTER_IP || round % 2 == 0)
          fnl_registers_set (&copy.registers, i, make_word (rand));
      fnl_registers_set (&copy.registers, FNL_REGISTER_SP, STACK_START);

      fnl_unwinder_unwind (unwinder, space, &copy, &stack);
      g_assert_true (stack.n_frames > 0 && stack.n_frames <= FNL_MAX_STACK_FRAMES);

      for (guint i = 0; i < stack.n_frames; i++)
        has_lines |= name_code (symbolizer, stack.frames[i]);
    }

  check_problems (modules);

  return has_lines;
}
