//! Each operator of BTOR2 against arithmetic, on all small operands.

use hence_logic::fol::Value;
use hence_model::system::Attempt;

use crate::read;

/// The width of the result, and its value.
fn meaning(name: &str, width: u32, a: i64, b: i64) -> (u32, i64) {
    let size = 1 << width;
    let [x, y] = [a, b].map(|it| if it >= size / 2 { it - size } else { it });
    let (turn, bit) = (b % i64::from(width), |truth: bool| (1, i64::from(truth)));
    let is_outside = |it: i64| bit(!(-size / 2..size / 2).contains(&it));
    let word = match name {
        "eq" => return bit(a == b),
        "neq" => return bit(a != b),
        "ugt" => return bit(a > b),
        "ugte" => return bit(a >= b),
        "ult" | "usubo" => return bit(a < b),
        "ulte" => return bit(a <= b),
        "sgt" => return bit(x > y),
        "sgte" => return bit(x >= y),
        "slt" => return bit(x < y),
        "slte" => return bit(x <= y),
        "uaddo" => return bit(a + b >= size),
        "umulo" => return bit(a * b >= size),
        "saddo" => return is_outside(x + y),
        "ssubo" => return is_outside(x - y),
        "smulo" => return is_outside(x * y),
        "sdivo" => return is_outside(x.checked_div(y).unwrap_or(0)),
        "redand" => return bit(a == size - 1),
        "redor" => return bit(a != 0),
        "redxor" => return bit(a.count_ones() % 2 == 1),
        "concat" => return (2 * width, a * size + b),
        "not" => !a,
        "inc" => a + 1,
        "dec" => a - 1,
        "neg" => -a,
        "and" => a & b,
        "nand" => !(a & b),
        "or" => a | b,
        "nor" => !(a | b),
        "xor" => a ^ b,
        "xnor" => !(a ^ b),
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "udiv" => a.checked_div(b).unwrap_or(-1),
        "urem" => a.checked_rem(b).unwrap_or(a),
        "sdiv" => x.checked_div(y).unwrap_or(if x < 0 { 1 } else { -1 }),
        "srem" => x.checked_rem(y).unwrap_or(x),
        "smod" => x.checked_rem(y).map_or(x, |rest| (rest + y) % y),
        "sll" => a << b,
        "srl" => a >> b,
        "sra" => x >> b,
        "rol" => a << turn | a >> (i64::from(width) - turn),
        "ror" => a >> turn | a << (i64::from(width) - turn),
        _ => unreachable!("{name}"),
    };
    (width, word.rem_euclid(size))
}

#[test]
fn they_mean_what_arithmetic_says() {
    let unary = "not inc dec neg redand redor redxor".split(' ').map(|name| (name, "3"));
    let binary = "eq neq ugt ugte ult ulte sgt sgte slt slte uaddo umulo usubo saddo ssubo smulo \
        sdivo concat and nand or nor xor xnor add sub mul udiv urem sdiv srem smod sll srl sra rol ror";
    let value =
        |width, it: i64| Some(if width == 1 { (it == 1).into() } else { Value::number(it) });
    for (name, operands) in unary.chain(binary.split(' ').map(|name| (name, "3 4"))) {
        for width in 1..=3 {
            let text = format!(
                "1 sort bitvec {width}\n2 sort bitvec {}\n3 input 1\n4 input 1\n5 state 2\n\
                6 {name} 2 {operands}\n7 next 2 5 6",
                meaning(name, width, 0, 0).0
            );
            let read_first = read(false, text).unwrap();
            let budget = hence_logic::Budget::unlimited();
            let written = hence_formats::write::btor2(&read_first, &[], &budget).unwrap().text;
            for system in [read_first, read(false, written).unwrap()] {
                for (a, b) in (0..1 << (2 * width)).map(|it| (it >> width, it % (1 << width))) {
                    let (choices, step) =
                        ([value(width, a), value(width, b)], &system.transitions[0]);
                    let (bits, result) = meaning(name, width, a, b);
                    let next = system.attempt(&[None], &step.command, &choices);
                    assert_eq!(next, Attempt::Taken(vec![value(bits, result)]), "{name} {a} {b}");
                }
            }
        }
    }
}
