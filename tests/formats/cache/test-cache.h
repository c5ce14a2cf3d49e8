/* What the tests of the cache share. Every trace counts as big, unless a test says otherwise. */

#pragma once

#include "cache/fnl-cache.h"
#include "fnl-load.h"
#include "fnl-test-cache.h"
#include "fnl-test-session.h"
#include "fnl-test.h"

void add_command_tests (void);
void add_fault_tests (void);
void add_reuse_tests (void);

typedef enum
{
  FROM_TRACE,
  FROM_INDEX,
} Origin;

/* Loads through the cache, and fails unless the session came from @origin. */
FnlSession *load_from (Origin origin, const char *path, const FnlReadOptions *options);
void assert_loads_from (Origin origin, const char *path);
