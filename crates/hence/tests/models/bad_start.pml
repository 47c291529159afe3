/* An initialiser divides by zero. */
byte none, some = 1;
byte share = 12 / none;
init { skip }
