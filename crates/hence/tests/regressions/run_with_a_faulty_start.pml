/* Trap: the only process that is ever started fails as it starts, so no walk through the model sees one. */
/* hence check run_with_a_faulty_start.pml => assertions violated */
proctype reader(byte at) { byte table[2]; byte found = table[at]; skip }
init { run reader(2) }
