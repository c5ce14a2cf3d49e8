/* The parts of the Unreal reader's test program. */

#pragma once

#include "fnl-test-session.h"
#include "fnl-test-utrace.h"
#include "fnl-test.h"

G_BEGIN_DECLS

/* A script for fnl-test-utrace.h, and the dump of its session, problems included. */
typedef struct
{
  const char *name;
  guint first_protocol;
  guint last_protocol;
  FnlDumpParts parts;
  const char *script;
  const char *expected;
} Case;

/* Each runs in all its protocols, with packets of several sizes, and is fed in pieces too. */
void add_cases (const Case *cases, gsize n_cases);

FnlSession *decode_bytes (GBytes *bytes, GError **error);

void add_damage_tests (void);
void add_event_tests (void);
void add_sample_tests (void);
void add_scope_tests (void);
void add_value_tests (void);

G_END_DECLS
