/* A program that is linked statically, and so preloads nothing. */

int
main (void)
{
  return 0;
}
