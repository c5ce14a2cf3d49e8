/* Saves the last frame of a headless run, for --screenshot. */

#include "config.h"

#include "demo-renderer-private.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void
demo_screenshot_save (DemoRenderer *renderer, const char *path)
{
  VkCommandBuffer commands = demo_gpu_allocate_commands (renderer->gpu, DEMO_QUEUE_GRAPHICS,
                                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  const VkBufferImageCopy region = demo_image_get_region (&renderer->offscreen, 0);
  const uint8_t (*pixels)[4] = renderer->screenshot.mapped;
  bool written;
  FILE *file;

  demo_gpu_begin_commands (commands, 0);
  vkCmdCopyImageToBuffer (commands, renderer->offscreen.handle,
                          VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, renderer->screenshot.handle, 1,
                          &region);
  demo_gpu_publish_to_host (commands);
  DEMO_CHECK (vkEndCommandBuffer (commands));
  demo_gpu_run (renderer->gpu, commands);

  file = fopen (path, "wbe");
  written = file != NULL
            && fprintf (file, "P6\n%u %u\n255\n", renderer->size.width, renderer->size.height) > 0;
  for (uint32_t i = 0; written && i < renderer->size.width * renderer->size.height; i++)
    written = fwrite (pixels[i], 3, 1, file) == 1;

  if (!written || fclose (file) != 0)
    demo_fail (DEMO_EXIT_FAILURE, _ ("Cannot write “%s”: %s"), path, strerror (errno));
}
