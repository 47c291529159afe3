byte n, k; byte t[3] = 2; bit done;
active [2] proctype P() { l: do :: atomic { k=0; do :: k<2 -> k++ :: else -> break od; k=0 } od }
active proctype Q() { n=1; done=1 }
never { accept: do :: !done od }
