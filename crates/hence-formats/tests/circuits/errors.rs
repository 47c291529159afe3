//! What is refused, and where.

use fastrand::Rng;

use crate::read;

#[test]
fn in_aiger() {
    let cases: [(&[u8], &str); 14] = [
        (b"", "1: expected `aag` or `aig`"),
        (b"aag 1 1 0 0\n", "1: expected a count"),
        (b"aag 99999999999 0 0 0 0\n", "1: the number is too large"),
        (b"aig 9000000 9000000 0 0 0\n", "1: the circuit is too large"),
        (b"aag 1 1 1 0 0\n", "1: the header has 1 as the last variable"),
        (b"aag 1 1 0 1 0\n2\n", "3: expected a literal, but the file ends"),
        (b"aag 1 1 0 1 0\n2\n4\n", "3: the header allows literals up to 3"),
        (b"aag 2 1 0 1 0\n2\n4\n", "3: the literal 4 is not defined"),
        (b"aag 2 2 0 0 0\n2\n2\n", "3: the literal 2 is defined twice"),
        (b"aag 2 0 0 0 2\n2 4 1\n4 2 1\n", "3: the gate depends on itself"),
        (b"aag 2 1 1 0 0\n2\n4 4 2\n", "3: an initial value cannot depend on an input"),
        (b"aag 1 1 0 0 0\n2\n2\n", "3: expected a symbol"),
        (b"aig 2 1 0 0 1\n\x02", "0: the gate at byte 15 is cut off"),
        (b"aig 2 1 0 0 1\n\x05\x00", "0: the gate at byte 14 has an operand"),
    ];
    for (text, expected) in cases {
        let error = read(true, text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn in_btor2() {
    let cases = [
        ("2 input 1", "each line needs a positive number of its own"),
        ("4 sort bitvec 0", "a bit vector has at least one bit"),
        ("4 sort bitvec 2000000", "the bit vector is too large"),
        ("4 ad 1 2 2", "`ad` is no keyword"),
        ("4 add 1 2", "expected an operand, but the line ends"),
        ("4 add 1 2 4", "no earlier line has the number 4"),
        ("4 add 1 2 1", "expected a node that has a value"),
        ("4 add 3 2 2", "the result of `add` does not have this sort"),
        ("4 slice 3 2 4 4", "`slice` does not apply"),
        ("4 constd 1 16", "the constant does not fit"),
        ("4 constd 1 -9", "the constant does not fit"),
        ("4 const 1 0120", "expected digits of base 2"),
        ("4 bad 2", "a condition must have one bit"),
        ("4 next 3 2 2", "the state and its value must both"),
        ("4 input 1 two words", "expected the end of the line"),
    ];
    for (line, expected) in cases {
        let error = read(false, format!("1 sort bitvec 4\n2 state 1\n3 sort bitvec 1\n{line}"));
        assert!(error.as_ref().unwrap_err().starts_with(&format!("4: {expected}")), "{error:?}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let models: [(bool, &[u8]); 3] = [
        (true, b"aag 4 1 1 0 2 1 1 1 1\n2\n4 8 4\n6\n3\n1\n7\n2\n6 4 2\n8 7 3\nl0 a\nc\n"),
        (true, b"aig 4 1 1 0 2 1\n8 4\n6\n\x02\x02\x01\x04i0 a\n"),
        (
            false,
            b"1 sort bitvec 1\n2 sort array 1 1\n3 state 2\n4 one 1\n5 init 2 3 4\n\
            6 read 1 3 -4\n7 rol 1 6 4\n8 uext 1 7 0\n9 bad 8\n",
        ),
    ];
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for (is_aiger, model) in models {
        read(is_aiger, model).unwrap();
        for _ in 0..500 {
            let mut damaged = model.to_vec();
            damaged[rng.usize(..model.len())] = *rng.choice(b"0123456789 \n-\xff").unwrap();
            accepted += usize::from(read(is_aiger, damaged).is_ok());
        }
    }
    assert!(accepted > 50, "{accepted}");
}
