/* What the files of the test program share. */

#pragma once

#include "fnl-test-tracee.h"
#include "fnl-test.h"

/* How fnl_test_tracee_dup_stack() shows the way to main(), and the C program's "chain". */
#define TO_MAIN "| > _start > * > main"
#define CHAIN " > chain > (outer_inline) > (inner_inline) > leaf"

#define assert_text(call, expected)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *actual = (call);                                                              \
    g_assert_cmpstr (actual, ==, (expected));                                                      \
  }                                                                                                \
  G_STMT_END
#define assert_stack(tracee, expected) assert_text (fnl_test_tracee_dup_stack (tracee), expected)
#define assert_problems(modules, codes) assert_text (fnl_test_take_problem_codes (modules), codes)

/* Runs a shell script in the scratch folder, with $C, $CPP, $FIRST and $SECOND for the programs and
 * the plug-ins, and returns its output. */
char *dup_script_output (const char *script);
void run_script (const char *script);

/* The address and the size that `nm` gives for a symbol of the file at @path. */
guint64 find_symbol (const char *path, const char *name, guint64 *size);

void add_address_space_tests (void);
void add_damage_tests (void);
void add_debug_file_tests (void);
void add_function_name_tests (void);
void add_jit_tests (void);
void add_symbolizer_tests (void);
void add_unwinder_tests (void);
