#pragma once

#include "fnl-test-flight.h"

G_BEGIN_DECLS

/* Saves @range of @session as .fnl, and returns the path. */
char *save_range (const FnlSession *session, FnlRange range);
FnlSession *save_and_load (const FnlSession *session, FnlRange range);

void test_flight_add_exactness_tests (void);
void test_flight_add_flatness_tests (void);

G_END_DECLS
