/* Trap: a new process's number depends on who has exited, so a reduction that takes exits first loses the failing order. */
/* hence check pid_depends_on_exit.pml => assertions violated */
proctype late() { assert(_pid != 2) }
active proctype starter() { run late() }
active proctype brief() { skip }
