/* Matches the names of timers by whole words.
 *
 * A name is split into words at punctuation, digits and changes of case:
 * "vkQueuePresentKHR" is "vk queue present khr". A pattern is a list of terms, separated by commas.
 * A term matches one or more whole words in a row, whatever their case and spacing, so "vsync"
 * matches "WaitForVSync". "^" before a term ties it to the start of the name or of a part after
 * "::", "." or "/", and "$" after it to the end of the name or to a "(". A leading "-" excludes,
 * and the leftmost term that matches decides. */

#pragma once

#include <glib.h>

typedef struct _FnlWordPattern FnlWordPattern;

/* Parses @text. A pattern without terms matches nothing. One with only exclusions matches every
 * other name. */
FnlWordPattern *fnl_word_pattern_new (const char *text);
void fnl_word_pattern_free (FnlWordPattern *self);

gboolean fnl_word_pattern_matches (const FnlWordPattern *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlWordPattern, fnl_word_pattern_free)
