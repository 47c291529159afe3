/* Trap: the step that starts a process is not taken, because it blocks afterwards. */
/* hence check run_that_blocks_in_a_d_step.pml => assertions violated */
bit open;
proctype guest() { skip }
init { d_step { run guest(); open } }
