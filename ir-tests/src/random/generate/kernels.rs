//! Counted loops over arrays, in the shapes that `loops` copies, unrolls and runs in vectors.
//!
//! Each is a function of its own, over two arrays that may be one. Its counter often runs along an edge
//! of its type, and its indexes wrap back into the arrays. It always ends, since each turn moves the
//! counter and indexes by it.

use super::Generator;
use super::world::{I64, Type};
use crate::random::dice::Dice;
use crate::random::tree::{Node, Nodes};

/// A kernel may turn thousands of times, so it does not go into busy loops.
const MAX_REPEATS: u64 = 3;
/// How many elements at each end of an array the indexes leave, for their own small offsets.
const MARGIN: i64 = 20;

/// About as many turns as a stretch has in a program that spawns.
const LONG_SPAN: i64 = 1000;

const CELLS: &str = "class Cell {
    value: i64
    }
    class Gauge extends Cell {
    count: i32
    items: Object
    }
    func @bump(%gauge: Gauge) {
    %value = load %gauge.value
    %value = add %value, 3
    store %gauge.value, %value
    ret
    }";

struct Kernel<'d> {
    dice: &'d Dice,
    /// A primitive, `any`, or `Object` for cells.
    element: Type,
    counter: Type,
    /// The counter stays within `lowest..lowest + span`.
    lowest: i64,
    span: i64,
    errs: bool,
    names: u32,
}

impl Generator {
    pub fn run_kernel(&mut self) -> Option<()> {
        self.unless_worker().filter(|()| self.draft.repeats <= MAX_REPEATS)?;
        self.draft.charge(400);
        let element = if self.if_dynamic().is_some() && self.dice.chance(60) {
            self.generic("add");
            self.generic("mul");
            self.digest_of_any();
            Type::Any
        } else if self.dice.chance(25) {
            Type::Object
        } else {
            Type::random_primitive(&self.dice)
        };
        let is_caught = self.catches_traps && self.dice.chance(60);
        let (dice, name) = (&self.dice, format!("@kernel{}", self.helpers.len()));
        let bits = dice.one_of([8, 16, 32, 32, 32, 64, 64]);
        let span = match dice.between(0..=9) {
            0 => dice.between(0..=3),
            // Under stress, each turn that boxes a number is a collection.
            1 if bits > 8 && element != Type::Any => {
                LONG_SPAN.cast_unsigned() + dice.between(0..=300)
            }
            _ if bits == 8 => dice.between(4..=40),
            _ => dice.between(4..=150),
        };
        let (least, span) = (i64::MIN >> (64 - bits), span.cast_signed());
        let lowest = dice.one_of([0, 0, 0, 1, -7, least + 3, !least - span - 3]);
        let (counter, errs) = (Type::Int(bits), dice.chance(if is_caught { 70 } else { 5 }));
        let mut kernel = Kernel { dice, element, counter, lowest, span, errs, names: 0 };
        let (function, arguments) = (kernel.function(&name), kernel.arguments());
        let (element, length) = (kernel.element.clone(), kernel.length());

        self.helper("Cell", Node::leaf(CELLS.to_owned()));
        self.helper(&name, function);
        self.helper(
            &format!("@pattern_{element}"),
            Node::leaf(array_helpers(&element, &self.dice)),
        );
        let n = self.serial();
        let handler = match is_caught {
            true => format!(
                "catch_all trapped{n}
                jump on{n}
                trapped{n}(%trap{n}: Object):
                call {}(%trap{n})
                %value{n} = load %gauge{n}.value
                %count{n} = load %gauge{n}.count
                print %value{n}, \" \", %count{n}
                jump on{n}
                on{n}:",
                self.show_trap_function()
            ),
            false => String::new(),
        };
        let dice = &self.dice;
        let other = match dice.between(0..=3) {
            0 => format!("%left{n}"),
            seed => format!("call @pattern_{element}({length}, {seed})"),
        };
        let before = dice.one_of(["", "gc full", "gc full\ngc mark 1"]);
        self.emit(format!(
            "%left{n} = call @pattern_{element}({length}, 1)
            %right{n} = {other}
            %gauge{n} = new Gauge
            store %gauge{n}.items, %right{n}
            {before}
            call {name}(%left{n}, %right{n}, %gauge{n}, {arguments}) {handler}
            gc minor
            call @digest_{element}(%left{n})
            call @digest_{element}(%right{n})"
        ));
        Some(())
    }
}

impl Kernel<'_> {
    /// An index may move twice as fast as the counter. One that errs may also wrap within the array.
    fn length(&self) -> i64 {
        2 * (self.span + MARGIN) + if self.errs && self.counter == Type::Int(8) { 200 } else { 0 }
    }

    fn wrapped(&self, integer: i64) -> i64 {
        let Type::Int(bits) = self.counter else { unreachable!("a counter is an integer") };
        integer << (64 - bits) >> (64 - bits)
    }

    fn arguments(&self) -> String {
        let highest = self.wrapped(self.lowest.wrapping_add(self.span));
        format!(
            "{}, {highest}, {}, {}",
            self.lowest,
            self.dice.between(1..=3),
            self.dice.chance(50)
        )
    }

    fn name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    fn function(&mut self, name: &str) -> Node {
        let (dice, Self { element, counter, .. }) = (self.dice, &*self);
        let stride = dice.one_of(["1", "1", "1", "1", "2", "3", "%stride"]);
        let is_unit = stride == "1";
        let (start, test, step) = match dice.between(0..=9) {
            0..=3 => ("%low", "lt %i, %high", "add"),
            4 => ("%low", "gt %high, %i", "add"),
            5 => ("%low", "le %i, %high", "add"),
            6 if is_unit => ("%low", "ne %i, %high", "add"),
            6 if self.lowest >= 0 => ("%low", "ult %i, %high", "add"),
            7 if is_unit => ("%high", "ne %low, %i", "sub"),
            8 => ("%high", "gt %i, %low", "sub"),
            _ => ("%high", "ge %i, %low", "sub"),
        };
        let (hint, entry) =
            (dice.one_of(["cold ", "cold ", ""]), dice.one_of(["test", "test", "test", "turn"]));
        let j = dice.one_of([Type::Int(32), I64]);
        let (first, shown, total) = match element {
            Type::Object => ("%gauge", "0", "0"),
            Type::Any => (
                dice.one_of(["pack 1", "pack 1.0", "load %a[0]", "load %a[0]", "%gauge"]),
                "call @any.digest(%x)",
                "call @any.digest(%sum)",
            ),
            _ => (element.plainest(), "%x", "%sum"),
        };
        let head = format!(
            "{hint}func {name}(%a: {element}[], %b: {element}[], %gauge: Gauge, %low: {counter}, \
                %high: {counter}, %stride: {counter}, %flag: bool) {{
            %cell: Cell = %gauge
            %x: {element} = {first}
            %sum: {element} = %x
            %j: {j} = 0
            %i: {counter} = {start}
            jump {entry}
            test:
            %more = {test}
            br %more, turn, end
            turn:"
        );
        let shown = if dice.chance(50) { shown } else { "0" };
        let (index, at) = self.index();
        let access = match dice.chance(70) {
            true => format!("%x = load %a[{at}]"),
            false => format!("store %a[{at}], %x"),
        };
        let is_plain = dice.chance(55);
        let statements = (0..dice.between(0..=3)).map(|_| match is_plain || dice.chance(40) {
            true => Node::leaf(self.element_statement()),
            false => Node::leaf(self.other_statement()),
        });
        let statements = Nodes(statements.collect());
        let text = format!(
            "{head}
            {index}
            {access}
            ...
            %i = {step} %i, {stride}
            jump test
            end:
            %value = load %gauge.value
            %count = load %gauge.count
            %shown = {shown}
            %total = {total}
            print %i, \" \", %j, \" \", %shown, \" \", %total, \" \", %value, \" \", %count
            ret
            }}"
        );
        Node::nest(text, [statements])
    }

    /// The instructions for an index that follows the counter, and its name.
    fn index(&mut self) -> (String, String) {
        let (dice, n) = (self.dice, self.name());
        let scale = dice.one_of([1, 1, 1, 1, 1, 1, 1, -1, 2]);
        let mut first = MARGIN + dice.one_of([0, 0, 0, 1, -1, 3, -4, 16, -17]);
        if self.errs && dice.chance(50) {
            first = dice.one_of([
                -1,
                125,
                self.length() - scale * self.span,
                self.length() - self.span / 2,
            ]);
        }
        let first = if scale < 0 { first + self.span } else { first };
        let scaled = match scale {
            1 => "%i".to_owned(),
            -1 => "neg %i".to_owned(),
            _ => dice.one_of(["mul %i, 2", "shl %i, 1", "mul 2, %i"]).to_owned(),
        };
        let rest = match dice.chance(50) {
            true => format!(
                "%at{n} = add %at{n}, {}",
                self.wrapped(first.wrapping_sub(self.lowest.wrapping_mul(scale)))
            ),
            false => format!(
                "%base{n} = mul %low, {scale}\n%at{n} = sub %at{n}, %base{n}\n%at{n} = add %at{n}, {}",
                self.wrapped(first)
            ),
        };
        let (widen, name) = match dice.chance(15) {
            true => (format!("%wide{n} = convert %at{n} to i64"), format!("%wide{n}")),
            false => (String::new(), format!("%at{n}")),
        };
        (format!("%at{n} = {scaled}\n{rest}\n{widen}"), name)
    }

    fn operation(&self) -> &'static str {
        match self.element {
            Type::Bool => self.dice.one_of(["and", "or", "xor"]),
            Type::Float(_) => self.dice.one_of(["add", "sub", "mul", "div", "min"]),
            _ => self.dice.one_of(["add", "add", "sub", "mul", "and", "or", "xor", "min", "max"]),
        }
    }

    fn comparison(&self) -> &'static str {
        match self.element {
            Type::Bool | Type::Object | Type::Any => self.dice.one_of(["eq", "ne"]),
            Type::Float(_) => self.dice.one_of(["eq", "ne", "ne", "lt", "ge"]),
            _ => self.dice.one_of(["eq", "ne", "ne", "lt", "ge", "ugt"]),
        }
    }

    /// Gives a statement that a vector could do.
    fn element_statement(&mut self) -> String {
        let (dice, (index, at), n) = (self.dice, self.index(), self.name());
        let (array, op) = (dice.one_of(["%a", "%b", "%b"]), self.operation());
        let rest = match (dice.between(0..=9), &self.element) {
            (0..=3, _) => format!("store {array}[{at}], %x"),
            (4, _) => format!(
                "%y = load {array}[{at}]
                %ends{n} = {} %x, %y
                br %ends{n}, end, on{n}
                on{n}:",
                self.comparison()
            ),
            (5, Type::Object) if self.span < LONG_SPAN => {
                format!("%new{n} = new Cell\nstore {array}[{at}], %new{n}")
            }
            (_, Type::Object) => format!("%x = load {array}[{at}]"),
            (5 | 6, Type::Any) => "%sum = call @any.add(%sum, %x)".to_owned(),
            (7, Type::Any) => format!(
                "%number{n} = convert %i to {}\n%x = pack %number{n}",
                dice.one_of(["i64", "i64", "f64"])
            ),
            (_, Type::Any) => format!(
                "%y = load {array}[{at}]\n%x = call @any.{}(%x, %y)",
                dice.one_of(["add", "add", "mul"])
            ),
            (5, _) => format!("%sum = {op} %sum, %x"),
            (6, Type::Int(_)) => {
                format!("%x = {} %x, %stride", dice.one_of(["shl", "shr", "ushr"]))
            }
            (7, Type::Int(_)) => format!("%x = {} %x", dice.one_of(["neg", "abs", "not"])),
            (6 | 7, Type::Float(_)) => format!("%x = {} %x", dice.one_of(["neg", "abs", "sqrt"])),
            _ => format!("%y = load {array}[{at}]\n%x = {op} %x, %y"),
        };
        format!("{index}\n{rest}")
    }

    fn other_statement(&mut self) -> String {
        let (dice, (index, at), n) = (self.dice, self.index(), self.name());
        let (element, counter) = (self.element.clone(), self.counter.clone());
        let middle = self
            .wrapped(self.lowest.wrapping_add(dice.between(0..=self.span as u64).cast_signed()));
        let condition = match dice.between(0..=3) {
            0 => "%flag".to_owned(),
            1 => format!(
                "{} %i, {middle}",
                dice.one_of(["lt", "le", "gt", "ge", "eq", "ne", "ult", "ule"])
            ),
            2 => format!("eq %i, {middle}"),
            _ => format!("{} %x, %sum", self.comparison()),
        };
        let sometimes = |what: &str| {
            format!(
                "%if{n} = {condition}\nbr %if{n}, then{n}, on{n}\nthen{n}:\n{what}\njump on{n}\non{n}:"
            )
        };
        match dice.between(0..=11) {
            0 => format!("%if{n} = {condition}\nbr %if{n}, end, on{n}\non{n}:"),
            1 => format!(
                "{index}
                %reach{n} = convert {at} to i64
                %reach{n} = add %reach{n}, {}
                %length{n} = len %b
                %inside{n} = ult %reach{n}, %length{n}
                br %inside{n}, on{n}, end
                on{n}:",
                self.span + MARGIN
            ),
            2 => sometimes(&format!("store %b[%j], %x\n%j = add %j, {}", dice.one_of([1, 2]))),
            3 => "%x = load %b[%j]\n%j = add %j, 1".to_owned(),
            4 => format!(
                "%count{n} = load %gauge.count
                store %b[%count{n}], %x
                %count{n} = add %count{n}, 1
                store %gauge.count, %count{n}"
            ),
            5 => format!(
                "{index}
                %items{n} = load %gauge.items
                %array{n} = cast %items{n}, {element}[]
                {}",
                dice.one_of([
                    format!("%x = load %array{n}[{at}]"),
                    format!("store %array{n}[{at}], %x")
                ])
            ),
            6 => sometimes(dice.one_of([
                "store %gauge.items, %a",
                "%b = %a",
                "call @bump(%gauge)",
                "store %b[1], %x",
            ])),
            7 => format!(
                "%x = load %a[{MARGIN}]\n{}\nstore %a[{MARGIN}], %x",
                self.element_statement()
            ),
            8 => format!(
                "%if{n} = eq %i, {middle}\nbr %if{n}, then{n}, on{n}\nthen{n}:\n{}\njump on{n}\non{n}:",
                dice.one_of(["gc minor", "gc full", "call @bump(%gauge)\nstore %gauge.items, %a"])
            ),
            9 => format!(
                "%is{n} = is %cell, Gauge
                %seen{n} = load %cell.value
                %share{n}: {counter} = div 100, %stride
                %share{n} = add %share{n}, %i
                %part{n} = convert %share{n} to i64
                %part{n} = select %is{n}, %part{n}, 1
                %seen{n} = add %seen{n}, %part{n}
                store %gauge.value, %seen{n}"
            ),
            10 => "call @bump(%gauge)".to_owned(),
            _ => sometimes(&self.element_statement()),
        }
    }
}

/// `@pattern_T` makes an array, whose elements differ by its seed only near the end. `@digest_T` prints
/// what depends on all of them.
fn array_helpers(element: &Type, dice: &Dice) -> String {
    let (make, number) = match element {
        Type::Object => (
            // Few cells, since a collection under stress verifies all that are alive.
            "%element = %earlier\n%anew = eq %number, 7\nbr %anew, anew, made\nanew:\n%earlier = new Cell\n\
                store %earlier.value, %i\njump made\nmade:".to_owned(),
            "%cell = cast %element, Cell\n%number = load %cell.value",
        ),
        // One element in 23 may be of another kind.
        Type::Any => (
            format!(
                "%plain = convert %number to {}\n%usual = pack %plain\n%rare: any = {}\n\
                    %is_rare = eq %number, 7\n%element = select %is_rare, %rare, %usual",
                dice.one_of(["i64", "f64"]),
                dice.one_of(["%usual", "%usual", "pack 0.5", "pack 3", "pack 0x1000000000000", "%earlier"]),
            ),
            "%number = call @any.digest(%element)",
        ),
        Type::Bool => ("%element = gt %number, 3".to_owned(), "%number = convert %element to i64"),
        _ => (format!("%element = convert %number to {element}"), "%number = convert %element to i64"),
    };
    let zero = match element {
        Type::Object | Type::Any => "null",
        Type::Bool => "false",
        _ => "0",
    };
    format!(
        "func @pattern_{element}(%length: i64, %seed: i64): {element}[] {{
        %earlier = new Cell
        %array = new {element}[%length]
        jump test(0)
        test(%i: i64):
        %more = lt %i, %length
        br %more, turn, end
        turn:
        %number = mul %i, 37
        %number = rem %number, 23
        %late = div %i, 50
        %late = mul %late, %seed
        %number = sub %number, %late
        {make}
        store %array[%i], %element
        %next = add %i, 1
        jump test(%next)
        end:
        ret %array
        }}
        func @digest_{element}(%array: {element}[]) {{
        %length = len %array
        %copy = new {element}[%length]
        %half = div %length, 2
        arraycopy %array, 1, %copy, 0, %half
        jump test(0, 0)
        test(%i: i64, %digest: i64):
        %more = lt %i, %length
        br %more, turn, end
        turn:
        %element = load %array[%i]
        %copied = load %copy[%i]
        %same = eq %element, %copied
        {number}
        %mixed = mul %digest, 31
        %mixed = add %mixed, %number
        %agree = convert %same to i64
        %mixed = add %mixed, %agree
        %next = add %i, 1
        jump test(%next, %mixed)
        end:
        %tail = load %copy[%half]
        %is_zero = eq %tail, {zero}
        print %digest, \" \", %is_zero
        ret
        }}"
    )
}
