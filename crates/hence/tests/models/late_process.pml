/* Only a very long search could tell whether a process is ever started. */
int n, m = 1;
proctype Late() { skip }
active proctype P() {
  do
  :: n++; m = m * 75 % 65537 + n % 7
  :: n == 2000000000 && m == 5 -> run Late()
  od
}
