//! Integers that only just need no box or cannot overflow, and those that only just can.
//!
//! A wrong range shows only at its very end, so each computation runs on all the values at an *edge*:
//! a power of two, in the type's own width or in that of a narrow integer.

use super::Generator;
use super::world::{Kind, Type};
use crate::random::dice::Dice;
use crate::random::tree::{Node, Nodes};

const NARROW_EDGE: u32 = 48;

/// One function has so many computations, since few of them end just at the edge.
const PROBES: u32 = 4;

/// Writes computations on `%x` and `%y`.
struct ProbeWriter<'d> {
    dice: &'d Dice,
    bits: u32,
    /// The edge is two to this power.
    power: u32,
}

impl Generator {
    pub fn probe_range(&mut self) -> Option<()> {
        self.unless_worker().filter(|()| self.draft.repeats == 1)?;
        self.draft.charge(300);
        let (name, show) = (format!("@range{}", self.helpers.len()), self.show_any_function());
        let (dice, packs) = (&self.dice, self.dice.chance(60));
        let bits = if packs { 64 } else { dice.one_of([8, 16, 32, 64]) };
        let writer = ProbeWriter { dice, bits, power: if packs { NARROW_EDGE } else { bits - 2 } };
        let probes = (0..PROBES).map(|n| writer.probe(n, packs.then_some(&show))).collect();
        let (values, ty) = (writer.values(), Type::Int(bits));
        let stores = values.iter().enumerate().map(|(i, it)| format!("store %values[{i}], {it}\n"));
        let (count, table) = (values.len(), format!("@edges{bits}.{}", writer.power));
        let make = format!(
            "cold func {table}(): {ty}[] {{
            %values = new {ty}[{count}]
            {}
            ret %values
            }}",
            String::from_iter(stores)
        );
        let text = format!(
            "func {name}() {{
            %values = call {table}()
            jump turn(0)
            turn(%i: i64):
            %other = add %i, {}
            %other = rem %other, {count}
            ...
            %next = add %i, 1
            %more = lt %next, {count}
            br %more, turn(%next), done
            done:
            print \";\"
            ret
            }}",
            dice.one_of([0, 0, 1, dice.between(2..=15)])
        );
        self.helper(&table, Node::leaf(make));
        self.helper(&name, Node::nest(text, [Nodes(probes)]));
        self.emit(format!("call {name}()"));
        Some(())
    }

    /// Packs the counter of a loop that ends beside an edge, and a number that grows with no test.
    pub fn count_to_edge(&mut self) -> Option<()> {
        self.if_dynamic().filter(|()| self.draft.repeats <= 5)?;
        let dice = &self.dice;
        let (sign, step) = (dice.one_of([1, -1]), dice.one_of([1, 1, 2, 3]));
        let limit: i64 = sign * (1 << NARROW_EDGE) + dice.one_of([-2, -1, -1, 0, 0, 1]);
        let first = limit - sign * step * dice.between(1..=3).cast_signed();
        let orders = if sign > 0 { ["lt", "le", "ne", "ult"] } else { ["gt", "ge", "ne", "ugt"] };
        let (order, entry) = (dice.one_of(orders), dice.one_of(["test", "turn"]));
        let growth = dice.one_of(["add", "sub", "mul", "shl"]);
        let (seed, by) = (dice.one_of([first, 3]), dice.one_of([1, 2, 23]));
        let (limit, n) = (limit.to_string(), self.serial());
        let limit = if self.dice.chance(20) { self.hidden(&limit) } else { limit };
        let [early, late, last] = [(); 3].map(|()| {
            let counter = self.dice.one_of(["%i", "%i", "%grown"]);
            self.nested(|this| {
                if this.dice.chance(70) {
                    let packed =
                        this.define(Kind::present(Type::Any), &format!("pack {counter}{n}"));
                    if this.dice.chance(40) {
                        this.publish(&packed);
                    }
                    this.show(&packed);
                }
            })
        });
        let text = format!(
            "%limit{n} = {limit}
            %i{n} = {first}
            %grown{n} = {seed}
            jump {entry}{n}
            turn{n}:
            ...
            %i{n} = add %i{n}, {}
            %grown{n} = {growth} %grown{n}, {by}
            ...
            jump test{n}
            test{n}:
            %more{n} = {order} %i{n}, %limit{n}
            br %more{n}, turn{n}, end{n}
            end{n}:
            ...",
            sign * step
        );
        self.emit_around(text, [early, late, last]);
        Some(())
    }
}

impl ProbeWriter<'_> {
    fn edge(&self) -> i64 {
        1 << self.power
    }

    fn least(&self) -> i64 {
        i64::MIN >> (64 - self.bits)
    }

    fn values(&self) -> Vec<i64> {
        let (edge, least) = (self.edge(), self.least());
        let beside = [0, edge, -edge, edge / 2].into_iter().flat_map(|it| [it - 1, it, it + 1]);
        beside.chain([-edge / 2, least, least + 1, !least]).collect()
    }

    /// Gives a number beside the edge, or beside half of it for a step that then doubles.
    fn near(&self) -> i64 {
        self.edge() / self.dice.one_of([1, 1, 1, 2]) + self.dice.one_of([-1, -1, 0, 0, 1])
    }

    /// Bounds `%x`, and uses it as it is and nudged: in a `pack` for `show`, or else in a test.
    fn probe(&self, n: u32, show: Option<&String>) -> Node {
        let mut bounds = self.bound("%x", n);
        if self.dice.chance(30) {
            bounds = format!("{bounds}\n{}", self.bound("%y", n));
        }
        let uses = ["%x", self.nudge(), self.nudge()].map(|value| {
            let shown = match show {
                Some(show) => format!("%packed = pack %z\ncall {show}(%packed, 1)"),
                None => format!("%wraps = {}\nwrite %wraps", self.overflow_test()),
            };
            Node::leaf(format!("%z = {value}\n{shown}"))
        });
        let text = format!(
            "%x = load %values[%i]
            %y = load %values[%other]
            {bounds}
            ...
            jump skip{n}
            skip{n}:"
        );
        Node::nest(text, [Nodes(uses.into())])
    }

    /// Keeps the variable about within the edge. A test that fails goes to the end of probe `n`.
    fn bound(&self, x: &str, n: u32) -> String {
        let (dice, near) = (self.dice, self.near());
        let count = self.bits - self.power - dice.one_of([0, 1, 1, 2]);
        let half = self.bits / 2;
        match dice.between(0..=8) {
            0 => format!("{x} = and {x}, {}", dice.one_of([near, near, -near])),
            1 => format!("{x} = {} {x}, {count}", dice.one_of(["shr", "ushr"])),
            2 => format!(
                "{x} = {} {x}, {}",
                dice.one_of(["rem", "urem"]),
                dice.one_of([near, -near])
            ),
            3 => format!("{x} = min {x}, {near}\n{x} = max {x}, {}", -self.near()),
            4 if half >= 8 => format!(
                "%half = convert {x} to i{half}
                {x} = {} %half to i{}
                {x} = shl {x}, {}",
                dice.one_of(["convert", "zext"]),
                self.bits,
                self.power - half + dice.one_of([0, 1, 2])
            ),
            5 => self.guard(x, dice.one_of(["ult", "ule", "eq"]), near, n),
            _ => {
                let upper = self.guard(x, dice.one_of(["lt", "le"]), near, n);
                let lower = self.guard(x, dice.one_of(["gt", "ge"]), -self.near(), n);
                format!("{upper}\n{lower}")
            }
        }
    }

    /// Goes on only if `x` compares so with the limit, which it spells in one of four ways.
    fn guard(&self, x: &str, order: &str, limit: i64, n: u32) -> String {
        const NEGATED: [[&str; 2]; 5] =
            [["lt", "ge"], ["le", "gt"], ["ult", "uge"], ["ule", "ugt"], ["eq", "ne"]];
        let within = format!("{order}_{}{n}", &x[1..]);
        let (mut order, mut operands) = (order.to_owned(), [x.to_owned(), limit.to_string()]);
        let mut ways = [within.clone(), format!("skip{n}")];
        if self.dice.chance(40) {
            let pair = NEGATED.iter().find(|pair| pair.contains(&&*order)).expect("each has one");
            order = pair[usize::from(pair[0] == order)].to_owned();
            ways.reverse();
        }
        if self.dice.chance(30) {
            order =
                if order.contains('l') { order.replace('l', "g") } else { order.replace('g', "l") };
            operands.reverse();
        }
        let [operands, ways] = [operands, ways].map(|pair| pair.join(", "));
        format!("%test = {order} {operands}\nbr %test, {ways}\n{within}:")
    }

    /// Moves an end of the range a little, or doubles it.
    fn nudge(&self) -> &'static str {
        let steps = "add %x, 1; sub %x, 1; add %x, -1; sub 0, %x; sub -1, %x; neg %x; abs %x; not %x; \
            mul %x, 2; mul %x, -1; mul %x, -2; shl %x, 1; div %x, -1; or %x, 1; xor %x, 1; add %x, %y; \
            sub %x, %y; or %x, %y; xor %x, %y; and %x, %y; max %x, %y; min %x, %y; shr %x, %y";
        self.dice.pick(steps.split("; ")).expect("there is one")
    }

    fn overflow_test(&self) -> String {
        let (dice, near) = (self.dice, self.near());
        let (op, constant) = match dice.between(0..=2) {
            0 => ("mul", dice.one_of([2, -2, -1])),
            1 => ("add", dice.one_of([near, -near])),
            _ => ("sub", dice.one_of([near, -near])),
        };
        let other =
            dice.one_of([constant.to_string(), constant.to_string(), "%y".into(), "%z".into()]);
        let [left, right] = dice.one_of([["%z", &other], ["%z", &other], [&other, "%z"]]);
        format!("{op}_overflows {left}, {right}")
    }
}
