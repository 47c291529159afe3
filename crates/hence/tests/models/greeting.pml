chan c = [0] of { bit };
bit done;
active proctype Host() { do :: c!0 :: c?1 od }
active proctype Guest() { do :: c?0 :: c!1 od }
active proctype Late() { done = 1 }
never { accept: do :: !done od }
