//! What expressions mean.

use hence_logic::Budget;
use hence_model::system::bits::Encoder;

use super::{model, violated};

/// Each of the facts is true for all values of the variables, and so its negation is not.
#[track_caller]
fn assert_valid(declarations: &str, facts: &[&str]) {
    for fact in facts {
        let system = model(&format!("{declarations} INVARSPEC {fact} INVARSPEC !({fact})"));
        assert_eq!(violated(&system), "spec1", "{fact}");
    }
}

#[test]
fn precedence() {
    let facts = [
        "1 + 9 mod 4 * 2 = 3",
        "7 - 2 - 1 = 4",
        "FALSE -> FALSE -> FALSE",
        "!(TRUE | FALSE <-> FALSE)",
        "(FALSE <-> FALSE -> TRUE) & (TRUE | TRUE & FALSE)",
        "!(TRUE | TRUE xor TRUE)",
        "(FALSE ? 1 : TRUE ? 2 : 3) = 2",
        "!(TRUE ? FALSE : FALSE | TRUE)",
        "1 + 2 in 0..1 union {3} = TRUE",
        "TRUE->TRUE",
    ];
    assert_valid("", &facts);
}

#[test]
fn division_rounds_towards_zero() {
    assert_valid("", &["-7 / 2 = -3 & 7 / -2 = -3 & -7 / -2 = 3", "-7 mod 2 = -1 & 7 mod -2 = 1"]);
    let fact = "b != 0 -> a / b * b + a mod b = a & abs(a / b) = abs(a) / abs(b)";
    assert_valid("VAR a : -4..4; b : -2..3;", &[fact]);
}

#[test]
fn every_division_can_become_gates() {
    let system = model(
        "VAR a : -4..4; b : -1..1; c : {0, 2, 5};
         TRANS b != 0 & c != 0 -> next(a) = a / b mod c / (b > 0 ? 2 : b)",
    );
    assert!(Encoder::new(&system, &Budget::unlimited()).unwrap().finish().is_ok());
}

#[test]
fn words() {
    let facts = [
        "0h_7b = 0ud8_123 & 0o_7 = 0b3_1_1_1 & -0sd4_8 = 0sb_1000",
        "0ud4_9 + 0ud4_9 = 0ud4_2 & 0sb_1001 < 0sd4_1 & 0b_1001 > 0ud4_1",
        "-0sd4_7 / 0sd4_2 = -0sd4_3 & -0sd4_7 mod 0sd4_2 = -0sd4_1",
        "0sb_1011 >> 2 = 0sb_1110 & 0b_1011 >> 0ud8_2 = 0b_0010 & 0b_0101 << 4 = 0b_0000",
        "0sb_10 :: 0b_1 = 0b_101 & 0sb_1101[3:2] = 0b_11",
        "resize(0sb_1001, 2) = 0sb_11 & resize(0b_1001, 2) = 0b_01 & resize(0sb_10, 3) = 0sb_110",
        "extend(0sb_1, 1) = 0sb_11 & extend(0b_1, 0) = 0b_1 & sizeof(0h_ff) = 8",
        "toint(0sb_110) = -2 & toint(0b_110) = 6 & toint(TRUE) = 1",
        "swconst(-1, 2) = signed(uwconst(3, 2)) & unsigned word[2](7) = 0b_11",
        "bool(word1(TRUE)) & bool(2) & !bool(0)",
        "(0b_0011 -> 0b_0101) = 0b_1101 & (0b_0011 xnor 0b_0101) = !0b_0110",
        "abs(-0sd4_3) = 0sd4_3 & max(0sb_11, 0sb_01) = 0sb_01",
    ];
    assert_valid("", &facts);
}

#[test]
fn reals_and_memories() {
    let facts = [
        "1.5 = f'3/2 & 15e-1 = 3 / 2.0 & 3 / 2 = 1 & floor(-0.5) = -1 & 1E2 = 100",
        "READ(WRITE(m, 0b_01, 0sb_11), 0b_01) < 0sb_00 & m[2] = 0sb_01",
    ];
    assert_valid("DEFINE m := CONSTARRAY(array word[2] of signed word[2], 0sb_01);", &facts);
}

#[test]
fn enumerations_mix_symbols_and_integers() {
    let facts = [
        "(x = y) = (x = a & y = a | x = b & y = b | x = 7 & y = 7)",
        "x != c & x != 1 & x != 2 & x in {a, b, 0, 7}",
        "(x = n) = (x = 0 & n = 0)",
        "(x in 0..6) = (x = 0)",
        "(n < 2 ? n + 6 : y) = 7 <-> n = 1 | n = 2 & y = 7",
        "s * 2 in {-2, 8, 18} & s != 0",
        "x in {0, 7} -> x + 1 in {1, 8}",
        "{a, 7} in {b, 7, a} & !(1..3 in {1, 3}) & 1..3 in 0..4",
    ];
    assert_valid("VAR x : {0, a, 7, b}; y : {b, c, 7, a}; n : 0..2; s : {9, -1, 4};", &facts);
}

#[test]
fn arrays() {
    let facts = [
        "a[i] = (i = -1 ? a[-1] : a[0])",
        "table[i + 1][toint(a[0])] = 2 * (i + 1) + toint(a[0])",
        "count(a[-1], a[0], TRUE) >= 1 & table[0] != table[1]",
        "alone[3] = a[0]",
    ];
    let declarations = "VAR a : array -1..0 of boolean; i : -1..0;
        DEFINE table := [[0, 1], [2, 3]]; alone[3] := a[0];";
    assert_valid(declarations, &facts);
}

#[test]
fn the_old_dialect_has_0_and_1_for_booleans() {
    let facts = ["b = 1 <-> b", "(b + c) mod 2 <-> b xor c", "case c : b | 1; 1 : !0; esac"];
    assert_valid("VAR b : boolean; c : {0, 1};", &facts);
}

#[test]
fn names() {
    let declarations = r#"VAR e-1 : boolean; "a b" : boolean; x.y$ : boolean; count : 0..1;
        /-- a comment -- of
        two lines --/ CONSTANTS lone, two.words;"#;
    assert_valid(declarations, &[r#"count(e-1, "a b", x.y$) + count <= 4 & lone != two.words"#]);
}

#[test]
fn long_chains_of_definitions_in_either_order() {
    let links: Vec<String> = (0..10_000).map(|n| format!("d{} := !d{n};", n + 1)).collect();
    for links in [links.concat(), links.iter().rev().cloned().collect()] {
        let text = format!("VAR d0 : boolean; DEFINE {links} INVARSPEC next(d10000) = next(d0)");
        assert_eq!(violated(&model(&text)), "");
    }
}
