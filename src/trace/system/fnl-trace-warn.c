#include "fnl-trace-warn.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 32
#define describe_error strerrordesc_np
#else
#define describe_error strerror
#endif

void
fnl_trace_warn (int error, const char *format, ...)
{
  int saved_errno = errno;
  const char *cause = error != 0 ? describe_error (error) : NULL;
  char text[2 * PATH_MAX];
  char line[sizeof text + 256];
  va_list arguments;
  ssize_t n_written __attribute__ ((unused));

  va_start (arguments, format);
  vsnprintf (text, sizeof text, format, arguments);
  va_end (arguments);

  snprintf (line, sizeof line, "fenceline-trace: %s%s%.200s\n", text, cause ? ": " : "",
            cause ? cause : "");
  n_written = write (STDERR_FILENO, line, strlen (line));
  errno = saved_errno;
}
