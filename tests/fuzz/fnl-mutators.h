/* Changes that keep lengths and checksums right, so that the fuzzer reaches what lies behind them.
 * Since the input itself is mended, each finding is a file that any build can open. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* libFuzzer's own, on which the others fall back. */
void fnl_mutate_bytes (GByteArray *bytes);

/* Within one block of a .fnl stream, which is stored unpacked from then on. */
void fnl_mutate_blocks (GByteArray *bytes, GRand *rand);

/* Within one field, at any depth. */
void fnl_mutate_protobuf (GByteArray *bytes, GRand *rand);

/* Now and then replaces a decimal number by one at the edge of some type. */
void fnl_mutate_numbers (GByteArray *bytes, GRand *rand);

G_END_DECLS
