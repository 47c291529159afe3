//! An editor asks for the outline of whatever has been typed so far.

use hence_formats::outline::{Dialect, outline};

#[test]
fn any_text_has_an_outline_that_lies_within_it() {
    let samples = [
        (Dialect::Hence, include_str!("../../../../examples/ticket_proved.hence")),
        (Dialect::Hence, include_str!("../../../../examples/theories/data.hence")),
        (Dialect::Promela, include_str!("../../../../examples/alternating_bit.pml")),
        (Dialect::Smv, include_str!("../../../../examples/crossing.smv")),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (dialect, sample) in samples {
        assert!(outline(sample, dialect).symbols.len() > 10);
        for _ in 0..300 {
            let mut text = sample[..random.usize(..=sample.len())].to_owned();
            for _ in 0..random.usize(..12) {
                let at = text.floor_char_boundary(random.usize(..=text.len()));
                text.insert_str(
                    at,
                    random
                        .choice(["{", "}", "(", "]", ";", " é ", "`", "/*", ".", "\n#", " init "])
                        .unwrap(),
                );
            }
            for symbol in outline(&text, dialect).symbols {
                let (at, extent) = (&symbol.at, &symbol.extent);
                assert!(
                    extent.start <= at.start
                        && at.end <= extent.end
                        && text.get(extent.clone()).is_some(),
                    "{symbol:?}\n{text}"
                );
            }
        }
    }
}
