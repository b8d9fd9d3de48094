//! Array accesses behind the comparisons that let a pass drop their bounds checks. Now and then
//! a comparison is slightly wrong, and then the check must stay.

use super::Generator;
use super::draft::Variable;
use super::objects::MIN_LENGTH;
use super::world::{I64, Kind, Type};

/// A sweep may visit thousands of elements, so it does not go into busy loops.
const MAX_SWEEP_REPEATS: u64 = 4;

impl Generator {
    fn random_array(&mut self) -> Option<Variable> {
        let ty = self.dice.pick(&self.world.arrays)?.clone();
        Some(self.target(&ty))
    }

    /// Only a trap can show that a check is missing, so even a careful program errs here.
    fn or_wrong<'t, const N: usize>(&self, right: &'t str, wrong: [&'t str; N]) -> &'t str {
        let errs = self.unless_worker().is_some() && self.dice.chance(12);
        if errs { self.dice.one_of(wrong) } else { right }
    }

    /// Visits an array's elements upwards or downwards, and moves one of them along.
    pub fn sweep(&mut self) -> Option<()> {
        (self.draft.repeats <= MAX_SWEEP_REPEATS).then_some(())?;
        let (array, n) = (self.random_array()?, self.serial());
        let measured = if self.slips_easily() { self.random_array()? } else { array.clone() };
        let (ty, stride) = (self.dice.one_of([I64, Type::Int(32)]), self.dice.one_of([1, 1, 2, 3]));
        let (start, test, step) = if self.dice.chance(60) {
            let order = self.or_wrong(self.dice.one_of(["lt", "ult"]), ["le", "ule"]);
            (self.or_wrong("0", ["-1"]).to_owned(), format!("{order} %i{n}, %length{n}"), "add")
        } else {
            let start = format!("sub %length{n}, {}", self.or_wrong("1", ["0"]));
            (start, format!("ge %i{n}, {}", self.or_wrong("0", ["-1"])), "sub")
        };
        let offset = self.or_wrong("0", ["1", "-1"]);
        self.draft.charge(100);
        self.emit(format!(
            "%wide{n} = len {measured}
            %length{n} = convert %wide{n} to {ty}
            %carried{n} = load {array}[1]
            %i{n}: {ty} = {start}
            jump test{n}
            test{n}:
            %more{n} = {test}
            br %more{n}, visit{n}, end{n}
            visit{n}:
            %at{n} = add %i{n}, {offset}
            %found{n} = load {array}[%at{n}]
            store {array}[%i{n}], %carried{n}
            %carried{n} = %found{n}
            %i{n} = {step} %i{n}, {stride}
            jump test{n}
            end{n}:"
        ));
        self.observe(&array);
        Some(())
    }

    /// Reads at an index that may be anything, if tests or arithmetic put it in range.
    pub fn read_in_range(&mut self) -> Option<()> {
        let (array, n) = (self.random_array()?, self.serial());
        let length = array.length.unwrap_or(MIN_LENGTH);
        let inside = self.dice.one_of([0, length - 1]);
        let outside = self.dice.one_of([-1, length.cast_signed()]);
        let choice = format!("select {}, {inside}, {outside}", self.condition());
        let index = self.define(Kind::present(I64), &choice);
        let (low, high, at) = match self.dice.between(0..=3) {
            0 => ("true".to_owned(), self.or_wrong("ult", ["lt", "ule"]), index.to_string()),
            1 => (format!("ge {index}, 0"), self.or_wrong("lt", ["le"]), index.to_string()),
            2 => {
                let remainder = self.or_wrong("urem", ["rem"]);
                ("true".to_owned(), "ne", format!("{remainder} {index}, %length{n}"))
            }
            _ => (
                "true".to_owned(),
                "ne",
                format!("and {index}, {}", self.or_wrong("1", ["7", "-2"])),
            ),
        };
        let element = self.variable(Kind::nullable(array.ty().element()?.clone()));
        let body = self.nested(|this| this.show(&element));
        let text = format!(
            "%length{n} = len {array}
            %low{n} = {low}
            br %low{n}, above{n}, end{n}
            above{n}:
            %high{n} = {high} {index}, %length{n}
            br %high{n}, inside{n}, end{n}
            inside{n}:
            %at{n} = {at}
            {element} = load {array}[%at{n}]
            ...
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [body]);
        Some(())
    }
}
