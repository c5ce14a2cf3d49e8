/* A source location: the function, module, file and line of one frame of a sampled stack. */

#pragma once

#include <glib.h>

/* Recordings store these values, so do not renumber them. */
typedef enum
{
  FNL_CODE_INLINED = 1 << 0, /* the compiler merged the function into its caller */
  FNL_CODE_SYSTEM = 1 << 1,  /* in a system library, a driver or a standard library */

  /* These flags mark placeholder frames, whose locations need no function, module or file. */
  FNL_CODE_KERNEL = 1 << 2,  /* an innermost frame that stands for time in the kernel */
  FNL_CODE_CUT = 1 << 3,     /* the outermost frame of a stack whose further callers are unknown */
  FNL_CODE_UNKNOWN = 1 << 4, /* an address in no known module, or a stack that was lost */
} FnlCodeFlags;

#define FNL_CODE_NO_FUNCTION (FNL_CODE_KERNEL | FNL_CODE_CUT | FNL_CODE_UNKNOWN)

typedef struct
{
  const char *function; /* without parameters; "module+0x1a40" for a function with no name */
  const char *module;   /* the base name of the program or library, or NULL */
  const char *file;     /* or NULL */
  guint32 line;         /* 0 if unknown */
  FnlCodeFlags flags;
} FnlCodeLocation;
