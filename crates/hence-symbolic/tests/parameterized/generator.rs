//! Random systems with an open number of processes, each instance of which is finite.

use fastrand::Rng;

/// Ways to enter and to leave. Most are locks, until a statement is swapped for a random one.
const PROTOCOLS: [(&str, &str); 6] = [
    ("await !busy; busy := true;", "busy := false;"),
    ("await !busy; (busy, owner) := (true, i);", "await owner == i; busy := false;"),
    ("await forall k: Id :: !flag[k]; flag[i] := true;", "flag[i] := false;"),
    ("await owner == i;", "owner := *;"),
    ("await inside == 0; inside := inside + 1;", "inside := inside - 1;"),
    ("await inside < 2; inside := inside + 1;", "inside := inside - 1;"),
];
const TESTS: [&str; 8] = [
    "busy",
    "!busy",
    "owner != i",
    "!flag[owner]",
    "inside < N",
    "inside < 3",
    "exists k: Id :: flag[k]",
    "forall k: Id :: k < i -> !flag[k]",
];
const CHANGES: [&str; 7] = [
    "skip;",
    "busy := !busy;",
    "owner := i;",
    "flag[i] := !flag[i];",
    "flag[owner] := false;",
    "flag := [k: Id :: false];",
    "inside := 0;",
];

pub fn model(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (enter, leave) = PROTOCOLS[seed as usize % PROTOCOLS.len()];
    let mut statement = |usual: &str, odds: u8| match random.u8(..odds) {
        0 => {
            let test = TESTS[random.usize(..TESTS.len())];
            format!("atomic {{ await {test}; {} }}", CHANGES[random.usize(..CHANGES.len())])
        }
        _ => format!("atomic {{ {usual} }}"),
    };
    let (enter, work, leave) = (statement(enter, 8), statement("skip;", 3), statement(leave, 8));
    let ids = ["1..N", "0..N - 1"][random.usize(..2)];
    let rest = ["noncritical;", "skip;"][random.usize(..2)];
    let fairness = ["", "just", "compassionate"][random.usize(..3)];
    let (test, change) = (TESTS[random.usize(..TESTS.len())], CHANGES[random.usize(..3)]);
    format!(
        "const N: nat where N >= 1;
        type Id = {ids};
        system Random {{
          var busy: bool = false;
          var owner: Id;
          var inside: 0..N = 0;
          var flag, done: [Id -> bool] = false;
          process P[i: Id] {{ loop {{ rest: {rest} enter: {enter} work: {work} leave: {leave} }} }}
          {fairness} action finish[i: Id] when !done[i] && ({test}) {{ done[i] := true; {change} }}
          invariant one: forall i, j: Id :: P[i]@work && P[j]@work -> i == j;
          invariant three: !(exists i, j, k, l: Id :: i < j && j < k && k < l
            && P[i]@work && P[j]@work && P[k]@work && P[l]@work);
          property leaves: forall i: Id :: P[i]@work ~> P[i]@rest;
          property finishes: forall i: Id :: eventually done[i];
        }}"
    )
}
