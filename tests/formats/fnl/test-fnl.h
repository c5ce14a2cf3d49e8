#pragma once

#include "fnl-test-game.h"

G_BEGIN_DECLS

void test_fnl_add_stream_tests (void);
void test_fnl_add_export_tests (void);

/* A recording of every call of the API, made by version 1 of the format. Never record it anew. */
const char *test_fnl_get_golden_path (void);

G_END_DECLS
