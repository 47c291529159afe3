//! Types, arithmetic and declarations.
//!
//! The numbers of states and the verdicts are those of SPIN 6.5.2 with its optimisations off.

use crate::support::Safety::*;
use crate::support::explore;

#[test]
fn stores_truncate() {
    let model = "init { byte b = 255; bool t; unsigned u : 3 = 7; short s = 32767;
         b++; t = 3; u++; s++; assert(b == 0 && t == 1 && u == 0 && s == -32768) }";
    assert_eq!(explore(model), (7, Safe));
}

#[test]
fn expressions_are_c_ints() {
    let model = "init { byte b = 255; int i = 2147483647; i++;
         assert(b + 1 == 256 && i < 0 && -7 / 2 == -3 && -7 % 2 == -1 && ~b == -256);
         assert((1 << 3 | 1) == 9 && -8 >> 1 == -4 && (5 ^ 1) == 4 && 'a' == 97 && 010 == 10) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn elements_of_bit_arrays_are_bytes() {
    let model = "typedef T { bit one; bool many[2] }
        init { bit a[2]; T t[2]; a[0] = 2; t[1].one = 2; t[1].many[1] = 3;
         assert(a[0] == 2 && t[1].one == 0 && t[1].many[1] == 3) }";
    assert_eq!(explore(model), (6, Safe));
}

#[test]
fn conditions_are_lazy() {
    let model = "init { byte a[2], i = 2; assert(!(i < 2 && a[i]));
          assert((i < 2 -> a[i] : 7) == 7) }";
    assert_eq!(explore(model), (4, Safe));
}

#[test]
fn mtypes_count_down_in_each_definition() {
    let model = "mtype = { a, b, c }; mtype { d e }; mtype:fruit = { pear, plum }
        init { mtype:fruit f = pear; assert(a == 3 && c == 1 && d == 5 && e == 4 && f == 2) }";
    assert_eq!(explore(model), (3, Safe));
}

#[test]
fn fields_have_initialisers_and_channels() {
    let model = "typedef Inner { byte n[2] = 4; chan c = [1] of { byte } }
        typedef Outer { Inner part[2]; short s = -1 }
        Outer o[2]; byte list[4] = { 1, 2 }
        init { o[1].part[0].c!o[0].part[1].n[1];
         assert(o[1].part[0].c?[4] && len(o[1].part[1].c) == 0 && o[1].s == -1);
         assert(list[0] == 1 && list[3] == 2) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn a_late_declaration_is_a_step_on_each_pass() {
    let model = "init { byte n; do :: n < 2 -> byte late; assert(late == 0); late = 9;
          n++ :: else -> break od }";
    assert_eq!(explore(model), (13, Safe));
    let model = "typedef T { byte a = 2 }
        init { skip; T t; byte x = 1; byte y = x; assert(t.a == 2 && y == 1) }";
    assert_eq!(explore(model), (7, Safe));
}

#[test]
fn a_variable_with_a_literal_can_size_an_array() {
    let model = "byte n = 2; byte a[n]
        active [n] proctype P() { a[_pid] = 1 }";
    assert_eq!(explore(model), (7, Safe));
}

#[test]
fn inline_arguments_pass_by_name() {
    let model = "byte a[2], i
        inline bump(x) { byte old = x; i++; x = old + 1 }
        inline twice(v) { return 2 * v }
        init { bump(a[i]); i = 0; bump(a[i]); assert(a[0] == 0 && a[1] == 1);
          i = twice(1 + 2); assert(i == 4) }";
    assert_eq!(explore(model), (12, Safe));
}

#[test]
fn a_line_break_can_stand_for_a_semicolon() {
    let model = "chan c = [1] of { byte }
        init {
         byte x = 1
         x = 3
         -x
         (x == 3) --> c!x
         !(x == 0)
         if
         :: x++
         fi
         assert(x == 4)
        }";
    assert_eq!(explore(model), (9, Safe));
}
