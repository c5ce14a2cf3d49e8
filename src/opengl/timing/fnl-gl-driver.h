/* What an OpenGL context can do, and the functions that timing calls on it. */

#pragma once

#include "fnl-gl-call.h"

typedef struct
{
  const char *renderer;   /* valid while the context exists */
  uint32_t clock_bits;    /* the valid bits in a timestamp; 0 if there are no timestamps */
  bool has_query_buffers; /* the game can bind a GL_QUERY_BUFFER to receive query results */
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

/* Finds the features of the current context. It makes no query that the context's version lacks,
 * since the game would see the error in glGetError(). */
void fnl_gl_driver_init (FnlGlDriver *self, FnlGlGetProcFunc get_proc);
