//! The order of decisions: VSIDS, with buckets of like activity in place of a heap.

const DECAY: f64 = 0.95;
const BUCKETS: usize = 64;

pub(super) struct Queue {
    activity: Vec<f64>,
    increment: f64,
    /// The magnitude of the lowest bucket.
    base: i32,
    buckets: [Vec<u32>; BUCKETS],
    /// A bit for each bucket that may have something.
    filled: u64,
    /// For each variable, one more than the highest bucket that has it; 0 if none has.
    places: Vec<u8>,
    /// Until it is filled, nothing is put in. Most queries end without a decision.
    is_ready: bool,
}

fn magnitude(activity: f64) -> i32 {
    (activity.to_bits() >> 53) as i32
}

impl Queue {
    pub fn new(variables: usize) -> Self {
        Self {
            activity: vec![0.0; variables],
            increment: 1.0,
            base: 0,
            buckets: std::array::from_fn(|_| Vec::new()),
            filled: 0,
            places: vec![0; variables],
            is_ready: false,
        }
    }

    pub fn invalidate(&mut self) {
        self.is_ready = false;
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Of equally idle variables, the last comes out first.
    pub fn fill(&mut self, variables: impl Iterator<Item = usize>) {
        for variable in self.buckets.iter_mut().flat_map(|bucket| bucket.drain(..)) {
            self.places[variable as usize] = 0;
        }
        (self.base, self.filled, self.is_ready) = (magnitude(self.increment) - 48, 0, true);
        variables.for_each(|variable| self.push(variable));
    }

    /// Does nothing for a variable past those of the netlist.
    #[inline]
    pub fn push(&mut self, variable: usize) {
        let Some(&activity) = self.activity.get(variable).filter(|_| self.is_ready) else { return };
        let bucket = (magnitude(activity) - self.base).clamp(0, BUCKETS as i32 - 1) as usize;
        if usize::from(self.places[variable]) <= bucket {
            self.places[variable] = bucket as u8 + 1;
            self.buckets[bucket].push(variable as u32);
            self.filled |= 1 << bucket;
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        loop {
            let bucket = self.filled.checked_ilog2()?;
            match self.buckets[bucket as usize].pop() {
                Some(variable) => {
                    self.places[variable as usize] = 0;
                    return Some(variable as usize);
                }
                None => self.filled &= !(1 << bucket),
            }
        }
    }

    #[inline]
    pub fn bump(&mut self, variable: usize) {
        if let Some(activity) = self.activity.get_mut(variable) {
            *activity += self.increment;
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > 1e200 {
            self.activity.iter_mut().chain([&mut self.increment]).for_each(|it| *it *= 1e-200);
            self.is_ready = false;
        }
        self.is_ready &= magnitude(self.increment) - self.base < BUCKETS as i32 - 2;
    }
}
