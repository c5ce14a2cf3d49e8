/* Hooks dlsym(), through which SDL, GLFW and Wine find OpenGL. */

#include "config.h"

#include <dlfcn.h>
#include <stddef.h>

#include "fnl-gl-hooks.h"
#include "fnl-gl-linker.h"

static void *
find_hooked (void *handle, const char *name)
{
  FnlGlDlsymFunc next = fnl_gl_linker_get_next_dlsym ();
  FnlGlHook *hook = fnl_gl_hook_find (name);
  FnlGlFunction found;

  fnl_gl_linker_give_back_variables ();
  found = (FnlGlFunction) next (handle, name);

  /* If the look-up found our own hook, look for the real function: programs use dlsym() to test
   * whether OpenGL is loaded, and must get NULL if it is not. The caller's own dependencies are
   * searched only for RTLD_DEFAULT. */
  if (fnl_gl_hook_is_export (hook, found))
    found = fnl_gl_linker_find_in_scope (name, handle == RTLD_DEFAULT ? __builtin_return_address (0)
                                                                      : NULL);
  else if (found == NULL)
    return NULL;

  if (found == NULL)
    {
      /* Make a look-up that is sure to fail, so that dlerror() has a message for the caller. */
      void *volatile nothing = next (RTLD_NEXT, name);

      return nothing;
    }

  return (void *) fnl_gl_hook_wrap (hook, found);
}

FnlGlDlsymFunc fnl_gl_choose_dlsym (void *handle, const char *name);

__attribute__ ((used)) FnlGlDlsymFunc
fnl_gl_choose_dlsym (void *handle, const char *name)
{
  if (handle != RTLD_NEXT && fnl_gl_hook_find (name) != NULL)
    return find_hooked;

  return fnl_gl_linker_get_next_dlsym ();
}

/* glibc resolves RTLD_NEXT and RTLD_DEFAULT relative to the return address of dlsym(). So our
 * dlsym() must tail-call the real one, and is written in assembly because C cannot guarantee
 * that. */
#ifdef __x86_64__
#define JUMP_TO_CHOSEN                                                                             \
  "endbr64\n"                                                                                      \
  "sub $24, %rsp\n"                                                                                \
  ".cfi_adjust_cfa_offset 24\n"                                                                    \
  "mov %rdi, (%rsp)\n"                                                                             \
  "mov %rsi, 8(%rsp)\n"                                                                            \
  "call fnl_gl_choose_dlsym\n"                                                                     \
  "mov (%rsp), %rdi\n"                                                                             \
  "mov 8(%rsp), %rsi\n"                                                                            \
  "add $24, %rsp\n"                                                                                \
  ".cfi_adjust_cfa_offset -24\n"                                                                   \
  "jmp *%rax\n"
#else
#define JUMP_TO_CHOSEN                                                                             \
  "endbr32\n"                                                                                      \
  "sub $12, %esp\n"                                                                                \
  ".cfi_adjust_cfa_offset 12\n"                                                                    \
  "mov 16(%esp), %eax\n"                                                                           \
  "mov %eax, (%esp)\n"                                                                             \
  "mov 20(%esp), %eax\n"                                                                           \
  "mov %eax, 4(%esp)\n"                                                                            \
  "call fnl_gl_choose_dlsym\n"                                                                     \
  "add $12, %esp\n"                                                                                \
  ".cfi_adjust_cfa_offset -12\n"                                                                   \
  "jmp *%eax\n"
#endif

__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        ".cfi_startproc\n" JUMP_TO_CHOSEN ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection");
