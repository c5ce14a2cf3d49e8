#pragma once

#include "export/fnl-export.h"
#include "fnl-test-game.h"

G_BEGIN_DECLS

void test_fnl_add_stream_tests (void);
void test_fnl_add_export_tests (void);
void test_fnl_add_sample_tests (void);
void test_fnl_add_chrome_round_trip_tests (void);

/* Saves @range of @session, and loads that. */
FnlSession *test_fnl_round_trip (const FnlSession *session, FnlRange range, FnlExportFormat format);
void test_fnl_assert_survives_as_json (const FnlSession *session);

/* A recording of every call of the API, made by version 1 of the format. Never record it anew. */
const char *test_fnl_get_golden_path (void);

G_END_DECLS
