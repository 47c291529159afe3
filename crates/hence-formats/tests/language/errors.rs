//! Each mistake is refused where it is.

use crate::support::read;

/// Each line is a text, `=>`, and the start of its error.
#[track_caller]
fn assert_errors(model: impl Fn(&str) -> String, table: &str) {
    let wrong = table.trim().lines().filter_map(|line| {
        let (text, expected) = line.split_once(" => ").unwrap();
        let reading = read(&model(text));
        let error = if reading.result.is_ok() { "no error".into() } else { reading.error() };
        (!error.starts_with(expected)).then(|| format!("{text} => {error}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn declarations() {
    let table = "
        const N; => `N`: a constant needs a type or a value
        const N = 1; const N = 2; => `N`: `N` is declared twice
        const N: nat where N < 0; => `N < 0`: no value will do for `N`
        const N: int where 6 / N > 1; => `N`: cannot rule out an error at the start: division by zero
        const N: int; const M: nat = N; => `N`: cannot rule out an error at the start: the value is outside `nat`
        axiom 1 > 2; => `1 > 2`: this axiom is false
        type T = boool; => `boool`: there is no type `boool` (did you mean `bool`?)
        type int = bool; => `int`: `int` is declared twice
        data D = d(x: D); => `D`: `D` has no finite value
        fn f(x: int): int = f(x) + 1; => `f`: cannot see that `f` ends
        fn f(x: int): int = if x == 0 then 0 else f(x - 1); => `f`: cannot see that `f` ends
        system S { } => `S`: `S` is declared twice
        extend T { } => `T`: there is no system `T`
        sytem T { } => `sytem`: expected a declaration, such as `system`, found `sytem` (did you mean `system`?)
        /* open => `/*`: this comment is never closed";
    assert_errors(|text| format!("{text} system S {{ }}"), table);
}

#[test]
fn members() {
    let table = "
        var y: 0..3 = 4; => `4`: the value is outside `0..3`
        var y: [0..1 -> 0..3] = 4; => `4`: the value is outside `0..3`
        var y: [0..1 -> int] = [1]; => `[1]`: expected 2 values, one for each key
        var y: 3..2; => `y`: the type `3..2` has no value
        var y: 0..x; => `0..x`: this must be constant, but depends on `x`
        var y: int = z; var z: int = 1; => `z`: `z` has no value yet
        var y: real = 1 / 2; => `1 / 2`: this divides integers and so rounds
        var c: chan<int> = 1; => `1`: a channel starts empty
        in c: chan<int>; => `chan<int>`: the environment cannot set a channel
        let a = b; let b = a; => `a`: `a` is defined by itself
        let unused = x + true; => `true`: expected `int`, found `bool`
        init x' == 0; => `x'`: a next value cannot be used here
        invariant p: x; => `x`: expected `bool`, found `int` (compare it
        invariant p: always x > 0; => `always x > 0`: a temporal operator cannot be used here
        invariant p: 0 < x < 3; => `<`: comparisons do not chain
        invariant p: true; property p: true; => `p`: `p` is declared twice
        property assertions: true; => `assertions`: there is a property `assertions` already
        property p: forall i: int :: eventually y > i; => `y`: `y` is not declared
        property p: eventually[<= x] true; => `x`: this must be constant
        proof p by invariance; => `p`: there is no property `p`
        invariant p: x > 0; proof p by invarience; => `invarience`: there is no method `invarience` (did you mean `invariance`?)
        invariant p: x > 0; proof p by invariance using q; => `q`: there is no property `q`
        invariant p: x > 0; proof p by invariance; proof p by validity; => `p`: `p` has a proof already
        invariant p: x > 0; proof p by invariance { x' > 0; } => `x'`: a next value cannot be used here
        invariant p: x > 0; proof p by diagram { node a: x > 0, to b; } => `b`: there is no node `b`
        invariant p: x > 0; proof p by diagram { node a; node a; } => `a`: `a` is declared twice
        invariant p: x > 0; proof p by diagram { node goal; } => `goal`: `goal` is the goal of the property
        property p: eventually x > 0; proof p by response { helpful go; } => `go`: there is no step `go`
        property p: eventually x > 0; proof p by response { helpful p; } => `p`: `p` can help only if it stands after `using`
        property p: eventually x > 0; proof p by chain { x < 1, to goal; } => `goal`: the edges of a rule go without saying
        property p: eventually x > 0; proof p by well_founded { true, rank x > 0; } => `x > 0`: a rank is a number or a set
        property p: eventually x > 0; proof p by well_founded { true, rank x, rank x; } => `rank`: the node has `rank` already
        action a[i: 1..2] { } property p: eventually x > 0; proof p by response { helpful a; } => `a`: `a` is an array of actions
        rely x' > 0; action a { } => `x' > 0`: the environment has no say in `x'`
        action a: x' > 0; => `x' > 0`: this speaks of `x'`, which the action does not change
        action a { } process a { } => `a`: `a` is declared twice
        process P { go: skip; } invariant p: P@goo; => `goo`: `P` has no label `goo` (did you mean `go`?)
        process P[i: 1..2] { } invariant p: P@end; => `P`: `P` is an array of processes
        process P { var y: int; } invariant p: y > 0; => `y`: `y` is not declared (did you mean `P.y`?)
        process P { clock c; skip; } => `c`: a clock needs dense time
        progress x < 1; => `x < 1`: `progress` needs dense time
        urgent action a { } => `urgent`: `urgent` needs super-dense time";
    assert_errors(|text| format!("system S {{ var x: int; {text} }}"), table);
}

#[test]
fn statements() {
    let table = "
        x = 1; => `=`: expected `:=`, found `=`
        x := true; => `true`: expected `int`, found `bool`
        loop { skip; } x := true; => `true`: expected `int`, found `bool`
        x := x'; => `x'`: a next value cannot be used here
        i := 1; => `i`: `i` is an input, so it cannot be changed
        K := 1; => `K`: `K` is no variable
        P.y := 1; => `P`: only a process itself can change its variables
        (x, x) := (1, 2); => `x`: this overlaps another target
        (q, q[0]) := ([], 1); => `q[0]`: this overlaps another target
        send x(1); => `x`: expected a channel, found `int`
        send c(true); => `true`: expected `int`, found `bool`
        receive c(q); => `q`: expected `seq<int>`, found `int`
        c := c; => `c`: a channel cannot be used here
        request q; => `q`: expected an integer, found `seq<int>`
        a: skip; a: skip; => `a`: `a` is declared twice
        end: skip; => `end`: `end` is where a process has finished
        let y = 1; => `let y = 1`: `let` belongs in an action
        atomic { a: skip; } => `a`: control never stands inside a step
        atomic { send c(1); } => `send c(1)`: a rendezvous cannot be part of
        atomic { while x > 0 { x := x - 1; } } => `while x > 0 { x := x - 1; }`: cannot see that this loop ends";
    let variables = "var x: int; in i: int; var q: seq<int>; var c: chan<int>[0];";
    assert_errors(
        |text| format!("const K = 1; system S {{ {variables} process P {{ {text} }} }}"),
        table,
    );
}

#[test]
fn parts() {
    let table = "
        part p: Missing; => `Missing`: there is no system `Missing`
        part p: Cell; => `Cell`: `Cell` needs a value for `n`
        part p: Cell(1, 2); => `2`: `Cell` has no parameter for this
        part p: Cell(0); => `0`: `p.n` does not meet its `where`
        part p: Cell(x); => `x`: `x` is not declared
        part p: Cell(1) { o = x }; => `o`: `Cell` has no `in` or `shared` port `o`
        part p: Cell(1) { i = x, i = x }; => `i`: `i` is declared twice
        part p: Cell(1) { i = true }; => `true`: expected `int`, found `bool`
        part p: Cell(1) { i = x' }; => `x'`: a next value cannot be used here
        part p: Cell(1) { i = p.twice }; => `i`: `i` is defined by itself, with no step in between
        part p: Cell(1) { s = x + 1 }; => `x + 1`: expected a variable
        var b: 0..1; part p: Cell(1) { s = b }; => `b`: expected a variable of the type `int`
        part p: Cell(1); invariant v: p.own > 0; => `own`: `p` hides its variable `own`
        part p: Cell(1); invariant v: p.twic > 0; => `twic`: `p` has no port `twic` (did you mean `twice`?)
        part p: Cell(1); invariant v: p > 0; => `p`: `p` is a part, not a value
        part p: Cell(1); action a { p.o := 1; } => `p`: `p` is a part, so it cannot be changed
        part p[i: 1..2]: Cell(i); invariant v: p.o > 0; => `p`: `p` is an array of parts
        part p[i: 1..N]: Cell(1); => `1..N`: an array of parts needs a fixed size
        part p: S; => `S`: `S` is a part of itself, without end
        part p: Timed; => `Timed`: this part is in super_dense time, and its system is not
        part p: Cell(1); sync p.put, p.put; => `p.put`: a `sync` can have only one action of each part
        part p: Cell(1); sync p.putt, q.put; => `putt`: `Cell` has no action `putt` (did you mean `put`?)
        part p: Cell(1); action a(u, v: int) { } sync p.put, a; => `sync p.put, a`: `p.put` and `a` have different numbers
        part p: Cell(1) { s = x }; action a { x := 0; } sync p.put, a; => `sync p.put, a`: a partner of `p` changes `x`
        part p: Twice { s = x, t = x }; => `x`: the port `s` is connected to this already
        part p: Twice { i = x }; => `0`: a port that is connected takes its first value from there
        part p: Peeker { i = x }; => `o' == i'`: an action cannot speak of the next value of a connected input
        part p: Tied { i = x }; => `o == i`: this ties the first value of `p.o` to a connected port
        part p: Cell(1); contract c { refined by p.d; } => `d`: `p` has no contract `d`
        contract c { guarantee y > 0; } => `y`: `y` is not declared
        contract c { guarantee on all paths always x > 0; } => `on all paths always x > 0`: a contract speaks of one run
        if N > 1 { invariant v: true; } => `invariant`: `invariant` cannot be inside an `if`
        invariant v: true; proof v by composition; => `v`: a proof by composition needs a system with parts
        part p: Cell(1); invariant v: true; proof v by composition using p.w; => `p.w`: neither the system nor a part states
        part p: Cell(1); invariant v: true; proof v by induction m; => `m`: the system has no parameter `m`
        fault f probability 2; => `2`: expected a probability from 0 to 1
        fault f; propagation g { failure a: f; any b: x > 0; a -> c; } => `c`: the graph has no node `c`
        fault f; propagation g { failure a: f; any b: x > 0; } => `b`: no edge leads to `b`";
    let others = "const N: nat; system Timed in super_dense time { clock c; }
        system Cell(n: nat where n > 0) { in i: int; shared s: int; var own: int; out o: int; out let twice: int = 2 * i; action put(v: int) { o := v; } }
        system Peeker { in i: int; out o: int; action a changes o: o' == i'; }
        system Twice { shared s, t: int; in i: int = 0; }
        system Tied { in i: int; out o: int; init o == i; action a { } }";
    assert_errors(|text| format!("{others} system S {{ var x: int; {text} }}"), table);
    let jumps = "part p: P { x = min(c, 1) }; part q: P { x = if c > 2 then 1 else c }; => `if c > 2 then 1 else c`: this may jump
        part p: P { x = abs(c - 1) }; part q: P { x = floor(c) }; => `floor(c)`: this may jump";
    let part = "system P in dense time { in continuous x; }";
    assert_errors(|text| format!("{part} system S in dense time {{ clock c; {text} }}"), jumps);
}
