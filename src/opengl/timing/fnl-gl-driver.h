/* What an OpenGL context can do, and the functions that timing calls on it. */

#pragma once

#include "fnl-gl-call.h"

typedef struct
{
  const char *renderer;   /* valid while the context exists */
  uint32_t clock_bits;    /* of a timestamp; 0 if there are none */
  bool has_query_buffers; /* results can be diverted into a buffer */
  bool is_llvmpipe;
  bool runs_on_layer; /* OpenGL is built on Vulkan, and our Vulkan layer is loaded */

  PFNGLBINDBUFFERPROC BindBuffer;
  PFNGLDELETEQUERIESPROC DeleteQueries;
  PFNGLFLUSHPROC Flush;
  PFNGLGENQUERIESPROC GenQueries;
  PFNGLGETINTEGER64VPROC GetInteger64v;
  PFNGLGETINTEGERVPROC GetIntegerv;
  PFNGLGETQUERYIVPROC GetQueryiv;
  PFNGLGETQUERYOBJECTUI64VPROC GetQueryObjectui64v;
  PFNGLGETQUERYOBJECTUIVPROC GetQueryObjectuiv;
  PFNGLQUERYCOUNTERPROC QueryCounter;
} FnlGlDriver;

typedef FnlGlFunction (*FnlGlGetProcFunc) (const char *name);

/* Examines the current context. It asks nothing that the context's version lacks, since the game
 * would get the error. */
void fnl_gl_driver_init (FnlGlDriver *self, FnlGlGetProcFunc get_proc);
