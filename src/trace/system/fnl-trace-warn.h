/* Telling the user what went wrong, without malloc() and without the locks of stdio and gettext. */

#pragma once

/* Writes a line to standard error, with the description of @error if that is not 0. Keeps errno. */
void fnl_trace_warn (int error, const char *format, ...) __attribute__ ((format (printf, 2, 3)));
