/* Gives meaning to the fields of an event. */

#pragma once

#include "fnl-chrome-event.h"
#include "fnl-chrome-extension.h"

G_BEGIN_DECLS

/* Adds the event @source, which is at @offset of the input and has the packed @args, or else a
 * problem. */
void fnl_chrome_import (FnlEvents *events,
                        FnlChromeExtension *extension,
                        const FnlChromeEvent *source,
                        FnlArgs args,
                        guint64 offset,
                        GString *scratch);

G_END_DECLS
