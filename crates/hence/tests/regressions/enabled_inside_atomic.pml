/* Trap: the sender is enabled only while the asker stands, in the middle of its own step, at a receive. */
/* hence check enabled_inside_atomic.pml => assertions violated */
chan line = [0] of { bit };
bit seen;
active proctype asker() { atomic { skip; if :: line ? _ :: seen = enabled(1) fi }; assert(!seen) }
active proctype sender() { end: if :: line ! 1 fi }
