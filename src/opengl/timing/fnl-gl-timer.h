/* Puts timestamp queries between the commands of one context, and reads them once they are done.
 * The context must be current, except in fnl_gl_timer_free(). Nothing here waits for the GPU. */

#pragma once

#include "fnl-gl-driver.h"
#include "fnl-gl-report.h"

typedef struct FnlGlTimer FnlGlTimer;

/* Returns NULL if the context cannot be timed. @driver must outlive the timer. */
FnlGlTimer *fnl_gl_timer_new (const FnlGlDriver *driver);

/* Frees the timer. Its query objects are not deleted, and go when their context is destroyed. */
void fnl_gl_timer_free (FnlGlTimer *self);

/* Call this before anything that sends the commands so far to the GPU, and fnl_gl_timer_resume()
 * after it. @kind is FNL_GL_STAMP_FLUSH or FNL_GL_STAMP_SWAP. */
void fnl_gl_timer_pause (FnlGlTimer *self, FnlGlStampKind kind);
void fnl_gl_timer_resume (FnlGlTimer *self);

/* Reads and reports the timestamps whose results are available. */
void fnl_gl_timer_collect (FnlGlTimer *self);

/* Begins a pass for the debug group @name. @length is negative if @name ends with a NUL. */
void fnl_gl_timer_push_group (FnlGlTimer *self, const char *name, int32_t length);
void fnl_gl_timer_pop_group (FnlGlTimer *self);

/* Tells whether the game is compiling a display list. No timestamps are issued meanwhile, since
 * they would become part of the list. */
void fnl_gl_timer_set_in_list (FnlGlTimer *self, bool is_in_list);

/* Call this when the game uses @query. Old OpenGL lets a game pick a query's name without
 * glGenQueries(). If it picks one of the timer's, the timer deletes all its queries and stops for
 * good. */
void fnl_gl_timer_yield_query (FnlGlTimer *self, GLuint query);
