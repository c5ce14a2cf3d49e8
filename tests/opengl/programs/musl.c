/* The test builds this with musl-gcc. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <stdio.h>

int
main (void)
{
  if (dlsym (RTLD_DEFAULT, "puts") == (void *) puts && dlsym (RTLD_DEFAULT, "glFinish") == NULL)
    puts ("musl answers as usual.");

  return 0;
}
