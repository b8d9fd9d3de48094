//! Arithmetic, comparisons and conversions.

use super::Generator;
use super::draft::Variable;
use super::world::{I64, Kind, Type};

const INTEGER_BINARY: [&str; 10] =
    ["add", "sub", "mul", "and", "or", "xor", "min", "max", "mulhi", "umulhi"];
const INTEGER_UNARY: [&str; 6] = ["neg", "not", "abs", "clz", "ctz", "popcount"];
const SHIFTS: [&str; 5] = ["shl", "shr", "ushr", "rotl", "rotr"];
const FLOAT_BINARY: [&str; 8] = ["add", "sub", "mul", "div", "rem", "min", "max", "pow"];
const FLOAT_UNARY: [&str; 11] =
    ["neg", "abs", "sqrt", "floor", "ceil", "trunc", "nearest", "sin", "cos", "exp", "log"];
const ORDERS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];
const UNSIGNED_ORDERS: [&str; 4] = ["ult", "ule", "ugt", "uge"];

/// These include the edges of each integer type, where conversions saturate.
const FLOATS: &str = "0.0 -0.0 1.0 -1.0 0.5 -0.5 1.5 -2.5 0.1 3.0 127.5 128.0 -129.0 32768.0 16777217.0 \
    2147483648.0 -2147483649.0 9223372036854775808.0 1e16 3e38 1e-40 inf -inf nan";

impl Generator {
    pub fn literal(&self, ty: &Type) -> String {
        match ty {
            Type::Bool => self.dice.chance(50).to_string(),
            Type::Int(bits) => self.integer_literal(*bits).to_string(),
            Type::Float(_) => self.dice.pick(FLOATS.split(' ')).expect("there is one").to_owned(),
            _ => "null".to_owned(),
        }
    }

    fn integer_literal(&self, bits: u32) -> i64 {
        let least = i64::MIN >> (64 - bits);
        match self.dice.between(0..=9) {
            0..=2 => self.dice.one_of([0, 1, -1, least, least + 1, !least, bits.into()]),
            3 => self.dice.between(0..=u64::MAX).cast_signed() >> (64 - bits),
            4 => 1 << self.dice.between(0..=u64::from(bits) - 2),
            5 => self.dice.between(2..=5).cast_signed(),
            6 if bits == 64 && self.world.any_share > 0 => self.integer_near_a_box(),
            _ => self.dice.between(2..=99).cast_signed(),
        }
    }

    /// A variable or a literal of this primitive type.
    pub fn number(&mut self, ty: &Type) -> String {
        match self.find(|variable| variable.ty() == ty) {
            Some(variable) if self.dice.chance(60) => variable.to_string(),
            _ => self.literal(ty),
        }
    }

    pub fn number_variable(&mut self, ty: &Type) -> Variable {
        if let Some(variable) = self.find(|variable| variable.ty() == ty) {
            return variable;
        }
        let value = match self.find(|variable| !variable.ty().is_reference()) {
            Some(source) if *ty != Type::Bool && self.dice.chance(70) => {
                format!("convert {source} to {ty}")
            }
            _ => self.literal(ty),
        };
        self.define(Kind::present(ty.clone()), &value)
    }

    /// Gives an integer of any width, and mostly one that is there already.
    pub fn integer_variable(&mut self) -> Variable {
        match self.find(|variable| matches!(variable.ty(), Type::Int(_))) {
            Some(variable) if self.dice.chance(90) => variable,
            _ => self.number_variable(&Type::random_integer(&self.dice)),
        }
    }

    /// One of two literals. No compiler can tell which, so the code for the general case meets it.
    fn edge_value(&mut self, ty: &Type) -> Variable {
        let choice =
            format!("select {}, {}, {}", self.condition(), self.literal(ty), self.literal(ty));
        self.define(Kind::present(ty.clone()), &choice)
    }

    /// One of the two operands is a variable, which gives the other its type.
    fn operands(&mut self, ty: &Type) -> String {
        let (variable, other) = (self.number_variable(ty), self.number(ty));
        if self.dice.chance(70) {
            format!("{variable}, {other}")
        } else {
            format!("{other}, {variable}")
        }
    }

    /// A `bool` that tends to differ between calls and between turns of a loop.
    pub fn condition(&mut self) -> Variable {
        let truth = Kind::present(Type::Bool);
        match self.find(|variable| *variable.ty() == Type::Bool) {
            Some(known) if self.dice.chance(25) => known,
            _ if self.dice.chance(70) => {
                let (source, n) = (self.integer_variable(), self.serial());
                let bit = format!("%bit{n} = and {source}, {}", self.dice.one_of([1, 1, 2, 3]));
                let test = format!("{} %bit{n}, 0", self.dice.one_of(["eq", "ne"]));
                self.define_after(&bit, truth, &test)
            }
            _ => {
                let ty = self.integer_variable().kind.ty;
                self.comparison(&ty)
            }
        }
    }

    fn comparison(&mut self, ty: &Type) -> Variable {
        let order = match ty {
            Type::Bool => self.dice.one_of(["eq", "ne"]),
            Type::Int(_) if self.dice.chance(40) => self.dice.one_of(UNSIGNED_ORDERS),
            _ => self.dice.one_of(ORDERS),
        };
        let operands = self.operands(ty);
        self.assign(Kind::present(Type::Bool), &format!("{order} {operands}"))
    }

    /// A few operations at one type, with most results printed.
    pub fn arithmetic(&mut self) -> Option<()> {
        let ty = Type::random_primitive(&self.dice);
        for _ in 0..self.dice.between(0..=2) {
            self.edge_value(&ty);
        }
        for _ in 0..self.dice.between(1..=5) {
            let result = match self.dice.between(0..=9) {
                0 => self.comparison(&ty),
                1 | 2 => self.conversion(&ty),
                3 | 4 if matches!(ty, Type::Int(_)) => self.division(&ty),
                _ => {
                    let operation = self.operation(&ty);
                    self.assign(Kind::present(ty.clone()), &operation)
                }
            };
            if self.dice.chance(70) {
                self.observe(&result);
            }
        }
        Some(())
    }

    fn operation(&mut self, ty: &Type) -> String {
        let dice = &self.dice;
        let (unary, binary) = match ty {
            Type::Int(_) => (dice.one_of(INTEGER_UNARY), dice.one_of(INTEGER_BINARY)),
            Type::Float(_) => (dice.one_of(FLOAT_UNARY), dice.one_of(FLOAT_BINARY)),
            _ => ("not", dice.one_of(["and", "or", "xor"])),
        };
        match dice.between(0..=9) {
            0..=2 => format!("{unary} {}", self.number_variable(ty)),
            3 => format!("select {}, {}", self.condition(), self.operands(ty)),
            4 | 5 if matches!(ty, Type::Int(_)) => {
                let (shift, count) = (dice.one_of(SHIFTS), Type::random_integer(dice));
                format!("{shift} {}, {}", self.number_variable(ty), self.number(&count))
            }
            4 if matches!(ty, Type::Float(_)) => {
                format!("fma {}, {}", self.operands(ty), self.number(ty))
            }
            5 if matches!(ty, Type::Float(_)) => {
                let (magnitude, sign) = (self.number(ty), self.number_variable(ty));
                format!("copysign {magnitude}, {}", self.without_nan(&sign))
            }
            _ => format!("{binary} {}", self.operands(ty)),
        }
    }

    /// The bits of a NaN are not defined, and neither is its sign.
    fn without_nan(&mut self, float: &Variable) -> String {
        let n = self.serial();
        self.emit(format!(
            "%ordered{n} = eq {float}, {float}
            %real{n} = select %ordered{n}, {float}, 1.5"
        ));
        format!("%real{n}")
    }

    /// A test for overflow and its plain operation, in either order and perhaps in different blocks.
    pub fn test_overflow(&mut self) -> Option<()> {
        let (ty, op) = (Type::random_integer(&self.dice), self.dice.one_of(["add", "sub", "mul"]));
        let left = self.edge_value(&ty);
        let right = match self.dice.chance(50) {
            true => self.edge_value(&ty).to_string(),
            false => self.number(&ty),
        };
        let write = |this: &mut Self, is_test: bool| {
            let operands = match this.dice.chance(75) {
                true => format!("{left}, {right}"),
                false => format!("{right}, {left}"),
            };
            let result = match is_test {
                true => {
                    this.define(Kind::present(Type::Bool), &format!("{op}_overflows {operands}"))
                }
                false => this.assign(left.kind.clone(), &format!("{op} {operands}")),
            };
            this.observe(&result);
        };
        let test_is_first = self.dice.chance(50);
        for is_test in [test_is_first, !test_is_first, self.dice.chance(50)] {
            match self.dice.between(0..=5) {
                0 | 1 => self.on_some_paths(|this| write(this, is_test)),
                2 => _ = self.repeat(|this| write(this, is_test)),
                _ => write(self, is_test),
            }
        }
        Some(())
    }

    fn division(&mut self, ty: &Type) -> Variable {
        let kind = Kind::present(ty.clone());
        let name = self.dice.one_of(["div", "rem", "udiv", "urem"]);
        let (dividend, divisor) = (self.number_variable(ty), self.number(ty));
        if self.slips_easily() || divisor.parse::<i64>().is_ok_and(|literal| literal != 0) {
            return self.define(kind, &format!("{name} {dividend}, {divisor}"));
        }
        let (source, n) = (self.number_variable(ty), self.serial());
        let prelude = format!("%odd{n} = or {source}, 1");
        self.define_after(&prelude, kind, &format!("{name} {dividend}, %odd{n}"))
    }

    fn conversion(&mut self, from: &Type) -> Variable {
        let source = self.number_variable(from);
        let (name, to) = match (from, Type::random_primitive(&self.dice)) {
            (&Type::Float(bits), _) if self.dice.chance(25) => {
                let bitcast = format!("bitcast {} to i{bits}", self.without_nan(&source));
                return self.define(Kind::present(Type::Int(bits)), &bitcast);
            }
            (&Type::Int(bits @ (32 | 64)), _) if self.dice.chance(20) => {
                ("bitcast", Type::Float(bits))
            }
            (&Type::Int(narrow), Type::Int(wide)) if narrow < wide && self.dice.chance(50) => {
                ("zext", Type::Int(wide))
            }
            (_, Type::Bool) => ("convert", I64),
            (_, to) => ("convert", to),
        };
        self.assign(Kind::present(to.clone()), &format!("{name} {source} to {to}"))
    }
}
