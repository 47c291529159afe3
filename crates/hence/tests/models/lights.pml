/* A few states, with something of each kind for a graph to show. */
mtype = { red, green };
mtype light = red;
bool waiting[2];
chan calls = [1] of { mtype };

active proctype signal() {
idle:
  if
  :: atomic { light = green; waiting[1] = true }
  :: waiting[light] = true
  fi;
  assert(light == red);
  calls ? _
}

ltl served { [] (waiting[0] && len(calls) + 1 > 1 -> <> (light == green || signal@idle)) }
ltl fair { ([] <> waiting[0] && ([] <> waiting[1] -> [] <> calls?[red])) -> <> (light != red) }
