/* A program that stands in for a game in the tests. Unlike the demo it needs no GPU, and does just
 * what it is told. */

#pragma once

#include <fenceline/trace.h>

/* Makes every call of the API once, in a way that the tests of the .fnl format know. */
void game_record_everything (void);
void game_record_memory (void);

/* Orders of game-mishaps.c. */
void game_die (const char *how);
void game_handle_signals (const char *how);
void game_fault_and_recover (const char *unused);
void game_check_no_children (const char *unused);
void game_change_user (const char *id);
void game_forbid_processes (const char *how);
void game_drop_stderr (const char *how);
void game_end_main_thread (const char *how);
void game_reuse_descriptors (const char *path);
void game_check_descriptors (const char *unused);
void game_await_zombie (const char *unused);
void game_crowd (const char *how);
void game_outlive_keepers (const char *unused);
void game_misuse_ends (const char *how);
