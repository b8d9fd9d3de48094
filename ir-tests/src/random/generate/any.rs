//! Numbers in an `any`. To the other statements an `any` is one more type of reference.

use super::Generator;
use super::draft::Variable;
use super::world::{I64, Kind, Type};
use crate::random::tree::Node;

const F64: Type = Type::Float(64);
pub const PACKED: [Type; 3] = [Type::Bool, I64, F64];

/// With their bits inverted, most of these would pass for null, an address, a `bool` or an integer.
const NANS: [u64; 7] = [
    u64::MAX,
    0xffff_ffff_ffff_0007,
    0xfffe_ffff_ffff_ffff,
    0xfffc_ffff_ffff_fffe,
    0xfff8_0000_0000_0000,
    0xfff0_0000_0000_0001,
    0x7fff_ffff_ffff_ffff,
];

/// What `@any.add` and its kin give for operands that are not two numbers.
const OTHER_RESULTS: [&str; 4] =
    ["%result = %left", "%result = %right", "%result = pack true", "%result = new Object"];

/// The digest of an `any` depends on its kind, and on its number if it has one.
const DIGEST: &str = "func @any.digest(%value: any): i64 {
    %is = is %value, i64
    br %is, integer, no_integer
    integer:
    %digest = cast %value, i64
    ret %digest
    no_integer:
    %is = is %value, f64
    br %is, float, no_number
    float:
    %real = cast %value, f64
    %real = mul %real, 8.5
    %digest = convert %real to i64
    ret %digest
    no_number:
    %is = is %value, Object
    %digest = select %is, 1001, 1002
    ret %digest
    }";

impl Generator {
    pub fn if_dynamic(&self) -> Option<()> {
        (self.world.any_share > 0).then_some(())
    }

    fn packed_type(&self) -> Type {
        self.dice.one_of([Type::Bool, I64, I64, I64, F64, F64])
    }

    /// A call that gives this `i64`, of which no pass then knows anything.
    pub fn hidden(&mut self, integer: &str) -> String {
        let text = "cold func @hide(%x: i64): i64 {\nblackhole %x\nret %x\n}";
        format!("call {}({integer})", self.helper("@hide", Node::leaf(text.to_owned())))
    }

    /// Gives an integer at or beside an end of those that need no box, or of some other range.
    pub fn integer_near_a_box(&self) -> i64 {
        let end: i64 = self.dice.one_of([1 << 48, 1 << 48, 1 << 48, 1 << 47, 1 << 49, i64::MIN]);
        let offset = self.dice.one_of([0, 0, -1, -1, 1, -2, 2, -3]);
        end.wrapping_mul(self.dice.one_of([1, -1])).wrapping_add(offset)
    }

    pub fn pack_number(&mut self) -> Variable {
        self.pack(&self.packed_type())
    }

    fn pack(&mut self, ty: &Type) -> Variable {
        let kind = Kind::present(Type::Any);
        let (bits, how) = match *ty {
            I64 if self.dice.chance(50) => (self.integer_near_a_box(), "convert"),
            F64 if self.dice.chance(20) => (self.dice.one_of(NANS).cast_signed(), "bitcast"),
            _ => {
                let number = self.number(ty);
                return self.define(kind, &format!("pack {number}"));
            }
        };
        let bits = bits.to_string();
        let (bits, n) =
            (if self.dice.chance(50) { self.hidden(&bits) } else { bits }, self.serial());
        let prelude = format!("%bits{n} = {bits}\n%number{n} = {how} %bits{n} to {ty}");
        self.define_after(&prelude, kind, &format!("pack %number{n}"))
    }

    /// A variable of type `any` that holds a number or a new object.
    pub fn new_any(&mut self) -> Variable {
        if self.dice.chance(50) {
            return self.pack_number();
        }
        let object = self.allocate(&Type::Object);
        let conversion = self.dice.one_of(["pack ", ""]);
        self.define(Kind::present(Type::Any), &format!("{conversion}{object}"))
    }

    /// Gives an `any` that is at hand or in memory, whose kind the passes seldom know, or else a new one.
    pub fn any_variable(&mut self) -> Variable {
        if self.dice.chance(40) {
            let place = self.random_place();
            if place.holds.ty == Type::Any {
                return self.load(&place);
            }
        }
        let at_hand = self.find(|variable| *variable.ty() == Type::Any);
        at_hand.filter(|_| self.dice.chance(75)).unwrap_or_else(|| self.new_any())
    }

    /// Gives an `any` that holds a `ty`, which the passes may or may not see.
    fn operand(&mut self, ty: &Type) -> Variable {
        let packed = self.pack(ty);
        if self.dice.chance(70) {
            return packed;
        }
        let text = "cold func @any.hide(%x: any): any {\nblackhole %x\nret %x\n}";
        let hide = self.helper("@any.hide", Node::leaf(text.to_owned()));
        self.define(packed.kind.clone(), &format!("call {hide}({packed})"))
    }

    pub fn unpack_statement(&mut self) -> Option<()> {
        self.if_dynamic()?;
        let value = self.any_variable();
        self.use_number_in(&value);
        Some(())
    }

    /// Tests for one kind. On both sides, other statements then meet a value of which that is known.
    pub fn use_number_in(&mut self, value: &Variable) {
        let (ty, n) = (self.packed_type(), self.serial());
        let number = self.variable(Kind::present(ty.clone()));
        let [fits, other] = [true, false].map(|fits| {
            self.nested(|this| {
                if fits {
                    this.admit(&number);
                    this.observe(&number);
                }
                match this.dice.between(0..=4) {
                    0 => this.publish(value),
                    1 => this.compare_with_any(value),
                    2 => this.test_kind(value),
                    _ => this.statements(2),
                }
            })
        });
        let test =
            if self.slips_easily() { "true".to_owned() } else { format!("is {value}, {ty}") };
        let text = format!(
            "%holds{n} = {test}
            br %holds{n}, holds{n}, other{n}
            holds{n}:
            {number} = cast {value}, {ty}
            ...
            jump end{n}
            other{n}:
            ...
            jump end{n}
            end{n}:"
        );
        self.emit_around(text, [fits, other]);
    }

    fn test_kind(&mut self, value: &Variable) {
        let test = match self.dice.between(0..=4) {
            0 => format!("is {value}, Object"),
            1 => format!("{} {value}, null", self.dice.one_of(["eq", "ne"])),
            _ => format!("is {value}, {}", self.packed_type()),
        };
        let outcome = self.define(Kind::present(Type::Bool), &test);
        self.observe(&outcome);
    }

    fn compare_with_any(&mut self, value: &Variable) {
        let other = if self.dice.chance(25) { value.clone() } else { self.any_variable() };
        self.compare_anys(value, &other);
    }

    fn compare_anys(&mut self, left: &Variable, right: &Variable) {
        let comparison = format!("{} {left}, {right}", self.dice.one_of(["eq", "ne"]));
        let same = self.define(Kind::present(Type::Bool), &comparison);
        self.observe(&same);
    }

    /// Equal numbers whose words may differ, and unequal ones whose words may not.
    pub fn compare_twins(&mut self) -> Option<()> {
        self.if_dynamic()?;
        let (ty, n) = (self.packed_type(), self.serial());
        let first = self.operand(&ty);
        let change = match ty {
            F64 => self.dice.one_of(["", "neg ", "abs "]),
            _ => self.dice.one_of(["", "", "not "]),
        };
        let to = if ty == I64 && self.dice.chance(15) { F64 } else { ty.clone() };
        let last = if to == ty { format!("%twin{n}") } else { format!("convert %twin{n} to {to}") };
        let prelude = format!(
            "%number{n} = cast {first}, {ty}
            %twin{n} = {change}%number{n}
            %last{n} = {last}"
        );
        let mut second = self.define_after(&prelude, first.kind.clone(), &format!("pack %last{n}"));
        if self.dice.chance(60) {
            let choice = format!("select {}, {second}, {}", self.condition(), self.any_variable());
            second = self.define(Kind::nullable(Type::Any), &choice);
        }
        self.compare_anys(&first, &second);
        Some(())
    }

    /// A loop that carries an `any` through generic arithmetic. Its kind may change midway.
    pub fn accumulate(&mut self) -> Option<()> {
        self.if_dynamic()?;
        let ty = self.dice.one_of([I64, F64]);
        let first = if self.dice.chance(80) { self.operand(&ty) } else { self.any_variable() };
        let total = self.define(Kind::nullable(Type::Any), &first.to_string());
        let turn = |this: &mut Self| {
            let step = if this.dice.chance(85) { this.pack(&ty) } else { this.any_variable() };
            let operation = this.generic_arithmetic();
            let previous = this.define(total.kind.clone(), &total.to_string());
            this.emit(format!("{total} = call {operation}({total}, {step})"));
            match this.dice.between(0..=7) {
                0 => this.on_some_paths(|this| {
                    let other = this.value(&total.kind);
                    this.emit(format!("{total} = {other}"));
                }),
                1 => this.publish(&total),
                2 => this.compare_anys(&previous, &total),
                3 => {
                    let less = format!("call {}({previous}, {total})", this.generic("lt"));
                    this.define(Kind::present(Type::Bool), &less);
                    this.leave_loop();
                }
                4 => this.statements(2),
                5 => _ = this.collect(),
                _ => {}
            }
        };
        let looped =
            if self.dice.chance(85) { self.repeat(turn) } else { self.repeat_irreducibly(turn) };
        looped.unwrap_or_else(|| turn(self));
        self.show(&total);
        Some(())
    }

    pub fn generic_arithmetic(&mut self) -> String {
        self.generic(self.dice.one_of(["add", "add", "sub", "mul"]))
    }

    /// `lt`, `add`, `sub` or `mul` of two `any`, as a dynamic language has it.
    pub fn generic(&mut self, op: &str) -> String {
        let (dice, name) = (&self.dice, format!("@any.{op}"));
        let (result, integers, finish, otherwise) = if op == "lt" {
            ("bool", "%result = lt %i, %j".to_owned(), "", "%result = eq %left, %right")
        } else {
            let test = format!("%wraps = {op}_overflows %i, %j\nbr %wraps, mixed, fits\nfits:");
            let test = if dice.chance(70) { &test } else { "" };
            let integers = format!("{test}\n%k = {op} %i, %j\n%result = pack %k");
            ("any", integers, "pack ", dice.one_of(OTHER_RESULTS))
        };
        let integers = format!(
            "%first = is %left, i64
            %second = is %right, i64
            %both = and %first, %second
            br %both, integers, no_integers
            integers:
            %i = cast %left, i64
            %j = cast %right, i64
            {integers}
            jump done
            no_integers:"
        );
        let floats = "%first = is %left, f64
            br %first, one_float, no_floats
            one_float:
            %second = is %right, f64
            br %second, two_floats, no_floats
            two_floats:
            %x = cast %left, f64
            %y = cast %right, f64
            jump floats
            no_floats:";
        let [first, second] = dice.one_of([[&integers, floats], [floats, &integers]]);
        let text = format!(
            "{}func {name}(%left: any, %right: any): {result} {{
            %result: {result} = {finish}false
            {first}
            {second}
            {otherwise}
            jump done
            mixed:
            %x = convert %i to f64
            %y = convert %j to f64
            jump floats
            floats:
            %z = {op} %x, %y
            %result = {finish}%z
            jump done
            done:
            ret %result
            }}",
            dice.one_of(["inline ", "inline ", ""])
        );
        self.helper(&name, Node::leaf(text))
    }

    pub fn digest_of_any(&mut self) -> String {
        self.helper("@any.digest", Node::leaf(DIGEST.to_owned()))
    }

    /// Fills a new or an old `any[]` in a counted loop, where a box may be the only safepoint.
    pub fn fill(&mut self) -> Option<()> {
        (self.world.any_share > 0 && self.draft.repeats <= 3).then_some(())?;
        let (same, n) = (self.any_variable(), self.serial());
        let length = self.dice.one_of([3, 9, 40, 70, 140]);
        // Only the last few are wide, since under stress each box is a collection.
        let start =
            self.dice.one_of([0, (1 << 48) - length, (1 << 48) - length + 3, -(1 << 48) - 2_i64]);
        let element = match self.dice.between(0..=5) {
            0 => format!("%element{n}: any = {same}"),
            1 => format!("%real{n} = convert %i{n} to f64\n%element{n} = pack %real{n}"),
            2 => format!(
                "%packed{n} = pack %i{n}
                %odd{n} = and %i{n}, 1
                %is_odd{n} = ne %odd{n}, 0
                %element{n} = select %is_odd{n}, %packed{n}, {same}"
            ),
            _ => format!("%sum{n} = add %i{n}, {start}\n%element{n} = pack %sum{n}"),
        };
        let start = self.dice.one_of([0, 0, 0, 1]);
        let before = self.dice.one_of(["", "", "gc full", "gc full\ngc mark 1000"]);
        let escape =
            if self.dice.chance(60) { format!("blackhole %array{n}") } else { String::new() };
        let after = self.dice.one_of(["", "gc minor", "gc minor\ngc finish"]);
        let digest = self.digest_of_any();
        self.draft.charge(150);
        self.emit(format!(
            "%array{n} = new any[{length}]
            {before}
            jump fill{n}({start})
            fill{n}(%i{n}: i64):
            {element}
            store %array{n}[%i{n}], %element{n}
            %next{n} = add %i{n}, 1
            %more{n} = lt %next{n}, {length}
            br %more{n}, fill{n}(%next{n}), filled{n}
            filled{n}:
            {escape}
            {after}
            jump read{n}(0, 0)
            read{n}(%j{n}: i64, %digest{n}: i64):
            %read{n} = load %array{n}[%j{n}]
            %part{n} = call {digest}(%read{n})
            %digest{n} = mul %digest{n}, 31
            %digest{n} = add %digest{n}, %part{n}
            %next{n} = add %j{n}, 1
            %more{n} = lt %next{n}, {length}
            br %more{n}, read{n}(%next{n}, %digest{n}), end{n}
            end{n}:"
        ));
        let digest = self.define(Kind::present(I64), &format!("%digest{n}"));
        self.observe(&digest);
        Some(())
    }
}
