//! The figures as Markdown.

use std::fmt::Display;

use crate::cases::Case;
use crate::checkers::{Figures, SpinFigures};

pub struct Row {
    pub case: Case,
    pub one_thread: Figures,
    pub all_cores: Figures,
    pub spin: Option<SpinFigures>,
}

/// A heading, the digits after the point, and the figure, which is `None` without SPIN.
type Column = (&'static str, usize, fn(&Row) -> Option<f64>);

const FIGURES: [Column; 9] = [
    ("Hence states", 0, |row| Some(row.one_thread.states)),
    ("Hence s", 2, |row| Some(row.one_thread.seconds)),
    ("Hence MB", 0, |row| Some(row.one_thread.megabytes)),
    ("all cores s", 2, |row| Some(row.all_cores.seconds)),
    ("all cores MB", 0, |row| Some(row.all_cores.megabytes)),
    ("SPIN states", 0, |row| Some(row.spin?.whole.states)),
    ("SPIN s", 2, |row| Some(row.spin?.whole.seconds)),
    ("pan alone s", 2, |row| Some(row.spin?.pan_seconds)),
    ("SPIN MB", 0, |row| Some(row.spin?.whole.megabytes)),
];

const RATIOS: [Column; 4] = [
    ("time", 1, |row| Some(row.spin?.whole.seconds / row.one_thread.seconds)),
    ("time, all cores", 1, |row| Some(row.spin?.whole.seconds / row.all_cores.seconds)),
    ("time, pan alone", 1, |row| Some(row.spin?.pan_seconds / row.one_thread.seconds)),
    ("memory", 1, |row| Some(row.spin?.whole.megabytes / row.one_thread.megabytes)),
];

pub fn print(rows: &[Row], cores: usize) {
    println!("## Figures\n");
    println!(
        "Hence runs on one thread unless a column says all cores, of which there are {cores}."
    );
    println!("SPIN's time includes compiling its verifier, pan.\n");
    print_cases(rows, &FIGURES);
    if rows.iter().all(|row| row.spin.is_some()) {
        println!("\n## SPIN's figure over Hence's\n\nA ratio above 1 favours Hence.\n");
        print_cases(rows, &RATIOS);
        print_means(rows, &RATIOS);
    }
    let pairs: Vec<&[Row; 2]> = rows
        .chunk_by(|a, b| a.case.model.name == b.case.model.name)
        .filter_map(|sizes| sizes.try_into().ok())
        .collect();
    if !pairs.is_empty() {
        println!("\n## Growth from the small size to the large\n\nEach entry is a factor.\n");
        print_growth(&pairs);
    }
}

fn print_cases(rows: &[Row], columns: &[Column]) {
    print_headings("case", columns);
    for row in rows {
        print_line(row.case, columns.iter().map(|&(_, digits, figure)| cell(figure(row), digits)));
    }
}

fn print_means(rows: &[Row], columns: &[Column]) {
    let means = columns.iter().map(|&(_, digits, figure)| {
        let logarithms: Option<f64> = rows.iter().map(|row| figure(row).map(f64::ln)).sum();
        cell(logarithms.map(|sum| (sum / rows.len() as f64).exp()), digits)
    });
    print_line("geometric mean", means);
}

fn print_growth(pairs: &[&[Row; 2]]) {
    print_headings("model", &FIGURES);
    for [small, large] in pairs {
        let factors = FIGURES.iter().map(|(_, _, figure)| Some(figure(large)? / figure(small)?));
        print_line(small.case.model.name, factors.map(|factor| cell(factor, 1)));
    }
}

fn print_headings(first: &str, columns: &[Column]) {
    print_line(first, columns.iter().map(|(heading, ..)| heading.to_string()));
    println!("|---|{}", "--:|".repeat(columns.len()));
}

fn print_line(label: impl Display, cells: impl Iterator<Item = String>) {
    println!("| {label} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn cell(figure: Option<f64>, digits: usize) -> String {
    figure.map_or_else(|| "-".into(), |figure| format!("{figure:.digits$}"))
}
