//! The values for which a property holds.

use hence_driver::Region;

use super::{GOOD, OPEN, STRONG, visible};

pub fn region(Region { property, constants, holds, violated, reason, .. }: &Region) -> String {
    let (property, holds, violated) = (visible(property), visible(holds), visible(violated));
    let constants = visible(&constants.join(", "));
    match reason {
        None => format!(
            "{GOOD}exact{GOOD:#}: `{property}` holds for these values of {constants}, and for no others\n  {STRONG}{holds}{STRONG:#}\n"
        ),
        Some(why) => format!(
            "{OPEN}partial{OPEN:#}: `{property}` holds for these values of {constants}\n  {STRONG}{holds}{STRONG:#}\nit is violated for these\n  {violated}\nand the others are unknown: {}\n",
            visible(why)
        ),
    }
}
