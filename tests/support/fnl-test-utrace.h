/* Writes Unreal traces byte by byte, in any protocol.
 *
 * A script has one command on each line, in words as a shell would split them:
 *
 *   2 Misc.BeginFrame Cycle:u64=@10 FrameType:u8=0   an event on thread 2; stream 1 is for specs
 *   2 batch 10+7 20+m1 30- 40s1 50r1    begin spec 7 and metadata 1, end, suspend, resume
 *   2 enter 10, 2 leave 20, 2 enter     scope markers, with a time and without
 *   2 raw 0a,ff                         bytes of the stream
 *   file 03,00                          bytes of the file
 *   sync, serial 5                      a sync packet; the next serial
 *   hold 0, send 0                      keeps a stream's packets back, and sends them
 *
 * A type is declared when it is first used. The word "nosync" leaves out its serial, and a field
 * named "attach" is protocol 4's attachment. "@10" is the cycle 10 ns into the trace. An array is a
 * list with commas; one of u8 has hexadecimal bytes, varints (v300), CBOR texts (c:text) and texts
 * with a terminator, narrow (s:text) or wide (w:text). */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

#define FNL_TEST_UTRACE_START_CYCLE G_GUINT64_CONSTANT (5000000000000)

typedef struct _FnlTestUtrace FnlTestUtrace;

/* With a header, and streams that are cut into packets of at most @packet_size bytes. */
FnlTestUtrace *fnl_test_utrace_new (guint protocol, gsize packet_size);
void fnl_test_utrace_free (FnlTestUtrace *self);

/* The event that starts a clock of 1 GHz. */
void fnl_test_utrace_add_clock (FnlTestUtrace *self);

void fnl_test_utrace_run (FnlTestUtrace *self, const char *script);
void fnl_test_utrace_runf (FnlTestUtrace *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A batch of scopes that is encoded already. Its packet goes out when it is full. */
void fnl_test_utrace_add_batch (FnlTestUtrace *self, guint thread, const GByteArray *records);

/* The file since the last call, with all that was not held back. */
GBytes *fnl_test_utrace_take (FnlTestUtrace *self);

/* All of the above for one script, with a clock. */
GBytes *fnl_test_utrace_build (guint protocol, gsize packet_size, const char *script);

/* The session of such a file, which must be readable. */
FnlSession *fnl_test_utrace_load (guint protocol, const char *script);

void fnl_test_append_varint (GByteArray *bytes, guint64 value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestUtrace, fnl_test_utrace_free)

G_END_DECLS
