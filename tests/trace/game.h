/* A program that stands in for a game in the tests. Unlike the demo it needs no GPU, and does just
 * what it is told. */

#pragma once

#include <fenceline/trace.h>

/* Makes every call of the API once, in a way that the tests of the .fnl format know. */
void game_record_everything (void);
void game_record_memory (void);
