//! A grid of characters, on which lines join where they meet.

const UP: u8 = 1;
const DOWN: u8 = 2;
const LEFT: u8 = 4;
const RIGHT: u8 = 8;

/// By the directions in which lines leave a cell.
const JOINTS: [char; 16] =
    [' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼'];

/// A mark hides the lines, and those hide the background.
#[derive(Clone, Copy, Default)]
struct Cell {
    mark: Option<char>,
    lines: u8,
    background: Option<char>,
}

pub struct Canvas {
    rows: Vec<Vec<Cell>>,
}

impl Canvas {
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { rows: vec![vec![Cell::default(); columns]; rows] }
    }

    pub fn background(&mut self, row: usize, column: usize, character: char) {
        self.rows[row][column].background = Some(character);
    }

    pub fn write(&mut self, row: usize, column: usize, text: &str) {
        for (cell, character) in self.rows[row][column..].iter_mut().zip(text.chars()) {
            cell.mark = Some(character);
        }
    }

    pub fn across(&mut self, row: usize, from: usize, to: usize) {
        for column in from.min(to)..from.max(to) {
            self.rows[row][column].lines |= RIGHT;
            self.rows[row][column + 1].lines |= LEFT;
        }
    }

    pub fn down(&mut self, column: usize, from: usize, to: usize) {
        for row in from..to {
            self.rows[row][column].lines |= DOWN;
            self.rows[row + 1][column].lines |= UP;
        }
    }

    pub fn row(&self, row: usize) -> String {
        let shown = |cell: &Cell| {
            let background = cell.background.filter(|_| cell.lines == 0);
            cell.mark.or(background).unwrap_or(JOINTS[usize::from(cell.lines)])
        };
        self.rows[row].iter().map(shown).collect()
    }
}
