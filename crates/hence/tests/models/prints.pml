/* Every conversion, prints inside a `d_step`, and arguments and text that could do harm. */
mtype = { red, green };
mtype:fruit = { apple, pear };
byte cells[2];

init {
  mtype:fruit ripe = apple;
  byte n = 2;
  printf("%d %u %x %o %c [%3d] 100%%\n", -1, -1, 255, 8, 'A', n);
  printf("%e %e %e ", red, pear, ripe); printm(green); printf("\n");
  printf("bad index %d, " "no argument %d\n", cells[n]);
  d_step { printf("%d,", n); n++; printf("%d\n", n); n++ }
  printf("%c[2J <b> & \"quoted\" \\N\n", 27);
  assert(n == 0)
}
