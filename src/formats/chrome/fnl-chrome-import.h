/* Turns a parsed Chrome event into an FnlTraceEvent, and adds it to the session. */

#pragma once

#include "fnl-chrome-event.h"
#include "fnl-chrome-extension.h"

/* Adds the event @source with its packed @args, or reports why it cannot be used. @offset is its
 * place in the input. */
void fnl_chrome_import (FnlEvents *events,
                        FnlChromeExtension *extension,
                        const FnlChromeEvent *source,
                        FnlArgs args,
                        guint64 offset,
                        GString *scratch);
