/* The demo's helpers for time, allocation and fatal errors. */

#pragma once

#include <libintl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define _(text) dgettext (GETTEXT_PACKAGE, text)

#define DEMO_COUNT(array) (sizeof (array) / sizeof ((array)[0]))
#define DEMO_MILLISECOND INT64_C (1000000)
#define DEMO_SECOND INT64_C (1000000000)

typedef enum
{
  DEMO_EXIT_USAGE = 2,
  DEMO_EXIT_FAILURE = 3,
} DemoExit;

/* Prints a message and ends the process with @status. */
__attribute__ ((noreturn, format (printf, 2, 3))) void demo_fail (DemoExit status,
                                                                  const char *format,
                                                                  ...);

/* Zeroed memory; never NULL. */
__attribute__ ((returns_nonnull)) void *demo_alloc (size_t size);

int64_t demo_read_clock (clockid_t clock);

/* Nanoseconds on CLOCK_MONOTONIC. */
int64_t demo_now (void);
void demo_sleep_until (int64_t time);
