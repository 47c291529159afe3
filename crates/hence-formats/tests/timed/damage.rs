//! A damaged model is read or refused, and never causes a panic.

use fastrand::Rng;

use crate::support::read;
use crate::{tchecker, xml};

const XTA: &str = "typedef int[1,2] id; typedef struct { int a[id]; bool b; } row; row r, q[2];
    clock x, y[id]; urgent chan u; broadcast chan c[id]; chan priority c[1] < default; double d;
    row pick(row v, const int &k) { for (i : id) { if (v.a[i] ** k > 2) return q[k]; v.a[i]++; }
        do { y[k] = x + 1; d = 1.5; } while (r != v); return k ? v : r; }
    process T(const id n, clock &z) { int m = sum (i : id) i <? n; state s { z <= m && x' == 1 }, t;
        commit t; init s; trans s -> t { select e : id; guard z - y[e] != 2 || !r.b imply x > m;
        sync c[m]!; assign r = pick(q[m++], e), (m ? m : r.a[n]) <<= 1; }, -> s { sync u?; }; }
    P(id n) = T(n, y[n]); system P;
    query { P(1).s --> forall (i : id) P(i).z > 1 xor deadlock } query { sup{r.b}: x, P(2).m }";

#[test]
fn no_damage_causes_a_panic() {
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    let xml = xml::mended(&xml::MARKS);
    for (name, model) in [("m.xta", XTA), ("m.xml", &xml), ("m.tck", tchecker::MODEL)] {
        read(name, model).loaded();
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric();
        let pieces = model.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
        let pieces = Vec::from_iter(pieces.map(|it| str::from_utf8(it).unwrap()));
        let words = Vec::from_iter(pieces.iter().filter(|it| is_word(&it.as_bytes()[0])));
        for _ in 0..1500 {
            let (mut damaged, at) = (pieces.clone(), rng.usize(..pieces.len()));
            damaged[at] = match rng.u8(..8) {
                0 => rng.choice(["", "é", "2147483647", "1.5", "void"]).unwrap(),
                _ if is_word(&pieces[at].as_bytes()[0]) => rng.choice(&words).unwrap(),
                _ => rng.choice(&pieces).unwrap(),
            };
            accepted += usize::from(read(name, &damaged.concat()).result.is_ok());
        }
    }
    assert!(accepted > 200, "{accepted}");
}
