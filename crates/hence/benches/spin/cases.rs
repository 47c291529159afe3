//! The models, their properties and their sizes. Every property holds.

use std::fmt;
use std::path::PathBuf;

pub struct Model {
    pub name: &'static str,
    pub property: Property,
    /// About a tenth of the states of the large size.
    small: Size,
    /// Takes SPIN 5 to 12 seconds.
    large: Size,
}

#[derive(Clone, Copy)]
pub enum Property {
    Assertions,
    /// The `ltl` block of this name.
    Ltl(&'static str),
    /// The same, under weak fairness.
    FairLtl(&'static str),
}

pub struct Size {
    macros: &'static str,
    /// A stack (`-m`) and a hash table (`-w`) just large enough, as pan pays for all of both.
    pub pan_flags: &'static str,
}

pub const MODELS: &[Model] = &[
    Model {
        name: "bakery",
        property: Property::Assertions,
        small: Size { macros: "CUSTOMERS=3 TICKETS=16", pan_flags: "-m50000 -w21" },
        large: Size { macros: "CUSTOMERS=3 TICKETS=150", pan_flags: "-m400000 -w24" },
    },
    Model {
        name: "window",
        property: Property::Assertions,
        small: Size { macros: "WINDOW=2 CAPACITY=3 VALUES=4", pan_flags: "-m170000 -w20" },
        large: Size { macros: "WINDOW=3 CAPACITY=4 VALUES=2", pan_flags: "-m800000 -w23" },
    },
    Model {
        name: "election",
        property: Property::Assertions,
        small: Size { macros: "NODES=7", pan_flags: "-m1000 -w20" },
        large: Size { macros: "NODES=8", pan_flags: "-m1000 -w24" },
    },
    Model {
        name: "coherence",
        property: Property::Assertions,
        small: Size { macros: "CACHES=3 VALUES=8", pan_flags: "-m12000 -w19" },
        large: Size { macros: "CACHES=4 VALUES=5", pan_flags: "-m30000 -w22" },
    },
    Model {
        name: "bank",
        property: Property::Assertions,
        small: Size { macros: "ACCOUNTS=3 TELLERS=2 FUNDS=2", pan_flags: "-m270000 -w20" },
        large: Size { macros: "ACCOUNTS=3 TELLERS=2 FUNDS=4", pan_flags: "-m2000000 -w23" },
    },
    Model {
        name: "ticket",
        property: Property::FairLtl("enters"),
        small: Size { macros: "THREADS=5 MODULUS=5", pan_flags: "-m100000 -w18" },
        large: Size { macros: "THREADS=6 MODULUS=6", pan_flags: "-m900000 -w21" },
    },
    Model {
        name: "elevator",
        property: Property::Ltl("answered"),
        small: Size { macros: "FLOORS=10", pan_flags: "-m70000 -w18" },
        large: Size { macros: "FLOORS=13", pan_flags: "-m650000 -w22" },
    },
    Model {
        name: "pipeline",
        property: Property::Ltl("commits"),
        small: Size { macros: "STAGES=3 CAPACITY=2 BATCH=3", pan_flags: "-m220000 -w19" },
        large: Size { macros: "STAGES=3 CAPACITY=3 BATCH=3", pan_flags: "-m2000000 -w22" },
    },
];

impl Model {
    pub fn path(&self) -> PathBuf {
        format!("{}/benches/spin/models/{}.pml", env!("CARGO_MANIFEST_DIR"), self.name).into()
    }

    pub fn cases(&'static self) -> [Case; 2] {
        [("small", &self.small), ("large", &self.large)].map(|(label, size)| Case {
            model: self,
            label,
            size,
        })
    }
}

/// A model at one size.
#[derive(Clone, Copy)]
pub struct Case {
    pub model: &'static Model,
    label: &'static str,
    pub size: &'static Size,
}

impl Case {
    /// Flags that both checkers take.
    pub fn defines(self) -> impl Iterator<Item = String> {
        self.size.macros.split_whitespace().map(|definition| format!("-D{definition}"))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.model.name, self.label)
    }
}
