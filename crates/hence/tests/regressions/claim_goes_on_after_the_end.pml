/* Trap: the claim needs three more steps after the last process has gone, so a finite trace does not show its end. */
/* hence check claim_goes_on_after_the_end.pml => never violated */
bool done;
active proctype worker() { done = true }
never { do :: true :: _nr_pr == 0 -> break od; done; done; done }
