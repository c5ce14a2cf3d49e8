#include "config.h"

#include "fnl-test-tracee.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-phrase.h"

static void
take_copy (FnlTestTracee *self)
{
  struct user_regs_struct r;
  gssize size;

  g_assert_no_errno (ptrace (PTRACE_GETREGS, self->thread, NULL, &r));
  size = process_vm_readv (self->pid, &(struct iovec){ self->bytes, sizeof self->bytes }, 1,
                           &(struct iovec){ GSIZE_TO_POINTER (r.rsp), sizeof self->bytes }, 1, 0);
  g_assert_cmpint (size, >, 0);

  self->copy = (FnlStackCopy){
    .registers = { { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
                     r.r11, r.r12, r.r13, r.r14, r.r15, r.rip },
                   (1U << FNL_N_REGISTERS) - 1 },
    .stack = self->bytes,
    .stack_size = size,
  };
}

/* Passes on the program's own signals until a thread stops with @wanted. */
static void
wait_for (FnlTestTracee *self, int wanted, enum __ptrace_request resume)
{
  for (;;)
    {
      int status;
      int number;

      self->thread = waitpid (-self->pid, &status, __WALL);
      g_assert_true (self->thread > 0 && WIFSTOPPED (status));

      number = status >> 16 == 0 ? WSTOPSIG (status) : 0;
      if (number == wanted)
        break;

      g_assert_no_errno (
          ptrace (resume, self->thread, NULL, GINT_TO_POINTER (number == SIGSTOP ? 0 : number)));
    }

  take_copy (self);
}

static void
ask_for_tracing (gpointer unused)
{
  setpgid (0, 0);
  ptrace (PTRACE_TRACEME, 0, NULL, NULL);
}

FnlTestTracee *
fnl_test_tracee_new (const char *const *argv)
{
  FnlTestTracee *self = g_new0 (FnlTestTracee, 1);
  g_autoptr (GError) error = NULL;

  g_spawn_async (NULL, (char **) argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
                 ask_for_tracing, NULL, &self->pid, &error);
  g_assert_no_error (error);

  wait_for (self, SIGTRAP, PTRACE_CONT);
  g_assert_no_errno (
      ptrace (PTRACE_SETOPTIONS, self->pid, NULL,
              GINT_TO_POINTER (PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)));

  self->modules = fnl_module_set_new ();
  self->space = fnl_address_space_new (self->modules, self->pid);
  self->unwinder = fnl_unwinder_new (self->modules);
  self->symbolizer = fnl_symbolizer_new (self->modules);

  return self;
}

void
fnl_test_tracee_free (FnlTestTracee *self)
{
  kill (self->pid, SIGKILL);
  while (waitpid (-self->pid, NULL, __WALL) > 0)
    ;

  fnl_symbolizer_free (self->symbolizer);
  fnl_unwinder_free (self->unwinder);
  fnl_address_space_free (self->space);
  fnl_module_set_unref (self->modules);
  g_free (self);
}

FnlTestTracee *
fnl_test_tracee_trap (const char *program, const char *argument)
{
  FnlTestTracee *self = fnl_test_tracee_new ((const char *[]){ program, argument, NULL });

  fnl_test_tracee_run_to_trap (self);
  fnl_test_tracee_read_maps (self);

  return self;
}

void
fnl_test_tracee_run_to_trap (FnlTestTracee *self)
{
  g_assert_no_errno (ptrace (PTRACE_CONT, self->thread, NULL, NULL));
  wait_for (self, SIGTRAP, PTRACE_CONT);
}

void
fnl_test_tracee_step (FnlTestTracee *self)
{
  g_assert_no_errno (ptrace (PTRACE_SINGLESTEP, self->thread, NULL, NULL));
  wait_for (self, SIGTRAP, PTRACE_SINGLESTEP);
}

void
fnl_test_tracee_run_for (FnlTestTracee *self, gulong microseconds)
{
  g_assert_no_errno (ptrace (PTRACE_CONT, self->thread, NULL, NULL));
  g_usleep (microseconds);
  g_assert_no_errno (tgkill (self->pid, self->pid, SIGURG));
  wait_for (self, SIGURG, PTRACE_CONT);
}

void
fnl_test_tracee_read_maps (FnlTestTracee *self)
{
  g_autoptr (GError) error = NULL;

  fnl_address_space_read_maps (self->space, &error);
  g_assert_no_error (error);
}

static gboolean
is_in_system_module (const FnlCodeLocation *location)
{
  return (location->flags & FNL_CODE_SYSTEM) != 0
         && (strstr (location->module, ".so") != NULL || g_str_equal (location->module, "[vdso]"));
}

char *
fnl_test_tracee_dup_stack (FnlTestTracee *self)
{
  FnlUnwoundStack stack;
  gboolean is_skipping = TRUE;
  GString *text;

  fnl_unwinder_unwind (self->unwinder, self->space, &self->copy, &stack);
  text = g_string_new (stack.is_whole ? "|" : "...");

  for (guint i = stack.n_frames; i-- > 0;)
    {
      guint n_locations;
      const FnlNamedLocation *const *named =
          fnl_symbolizer_resolve (self->symbolizer, stack.frames[i], &n_locations);

      if (is_in_system_module (&named[0]->location))
        {
          g_string_append (text, is_skipping ? "" : " > *");
          is_skipping = TRUE;
          continue;
        }

      for (guint j = 0; j < n_locations; j++)
        {
          const FnlCodeLocation *location = &named[j]->location;

          g_string_append_printf (text, location->flags & FNL_CODE_INLINED ? " > (%s)" : " > %s",
                                  location->flags & FNL_CODE_UNKNOWN ? "unknown"
                                                                     : location->function);
        }
      is_skipping = FALSE;
    }

  return g_string_free (g_string_append (text, stack.is_guess ? " ?" : ""), FALSE);
}

FnlAddressSpace *
fnl_test_map_file (FnlModuleSet *modules, const char *path)
{
  FnlAddressSpace *space = fnl_address_space_new (modules, getpid ());

  fnl_address_space_add (space, &(FnlMapping){ FNL_TEST_BASE, FNL_TEST_BASE, 0, path });

  return space;
}

char *
fnl_test_take_problem_codes (FnlModuleSet *modules)
{
  g_autoptr (GArray) problems = fnl_module_set_take_problems (modules);
  GString *codes = g_string_new (NULL);

  if (problems != NULL)
    FNL_ARRAY_FOREACH (const FnlModuleProblem, problem, problems)
      {
        g_autofree char *message = fnl_phrase_dup_english (problem->phrase);

        g_assert_nonnull (strchr (message, '/'));
        g_string_append_printf (codes, codes->len > 0 ? " %s" : "%s", problem->code);
      }

  return g_string_free (codes, FALSE);
}
