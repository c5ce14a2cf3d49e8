/* Annotations for ThreadSanitizer, which cannot see the synchronisation inside GLib. They tell it
 * that every unref happens before the final free, and that a push to a GAsyncQueue happens before
 * the pop. In other builds they are empty. */

#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define fnl_note_unref(box) __tsan_release (box)
#define fnl_note_last_unref(box) __tsan_acquire (box)
#define fnl_note_sent(item) __tsan_release (item)
#define fnl_note_received(item) __tsan_acquire (item)
#else
#define fnl_note_unref(box) ((void) 0)
#define fnl_note_last_unref(box) ((void) 0)
#define fnl_note_sent(item) ((void) 0)
#define fnl_note_received(item) ((void) 0)
#endif
