//! Limits the work and the memory of the initialisers that run early.
//!
//! They run even if the program never uses their classes, so what they cost must stay in proportion to
//! the class files. Each gets an allowance by its length, which covers an enum or a table that is
//! written out. One that loops, or makes a large array, draws on a reserve that all of them share.

/// An instruction takes one step, and so does each element of a new array.
#[derive(Clone, Copy)]
pub struct Cost {
    pub steps: usize,
    pub bytes: usize,
}

const FOR_EACH_INSTRUCTION: Cost = Cost { steps: 32, bytes: 16 };
const MOST_STEPS: usize = 50_000;

pub struct Reserve(Cost);

impl Default for Reserve {
    fn default() -> Self {
        Self(Cost { steps: 500_000, bytes: 256 << 10 })
    }
}

/// What one initialiser may still spend.
pub struct Budget {
    allowance: Cost,
    steps_left: usize,
}

impl Budget {
    /// The library's classes are few and fixed, so they need no reserve.
    pub fn new(instructions: usize, is_library: bool) -> Self {
        let scale = |each: usize| if is_library { usize::MAX } else { each * instructions };
        let Cost { steps, bytes } = FOR_EACH_INSTRUCTION;
        Self {
            allowance: Cost { steps: scale(steps), bytes: scale(bytes) },
            steps_left: MOST_STEPS,
        }
    }

    /// Gives None if the cost is too high, and then leaves the reserve as it was.
    pub fn spend(&mut self, cost: Cost, reserve: &mut Reserve) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(cost.steps)?;
        let draw = |cost: usize, allowance: &mut usize, reserve: usize| {
            let excess = cost.saturating_sub(*allowance);
            *allowance -= cost - excess;
            reserve.checked_sub(excess)
        };
        reserve.0 = Cost {
            steps: draw(cost.steps, &mut self.allowance.steps, reserve.0.steps)?,
            bytes: draw(cost.bytes, &mut self.allowance.bytes, reserve.0.bytes)?,
        };
        Some(())
    }
}
