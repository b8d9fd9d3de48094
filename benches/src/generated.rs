//! Programs of any length, for measuring how compile time grows.
//!
//! They are made of steps of the kinds that a front end emits. A step works on a few variables that
//! live throughout the function, and on its own temporaries, and may call any earlier function.

use fastrand::Rng;

const DECLARATIONS: &str = "
class Item {
  next: Item
  owner: Item
  children: Item[]
  weight: i64
  method score = @Item.score
}
class Heavy extends Item {
  method score = @Heavy.score
}
static @latest: Item

func @Item.init(%this: Item, %next: Item, %weight: i64) {
  store %this.next, %next
  store %this.weight, %weight
  ret
}
func @Item.score(%this: Item): i64 {
  %weight = load %this.weight
  ret %weight
}
func @Heavy.score(%this: Heavy): i64 {
  %weight = load %this.weight
  %score = mul %weight, 3
  ret %score
}
func @f0(%item: Item, %sum: i64): Item {
  %negative = lt %sum, 0
  br %negative, refuse, accept
refuse:
  throw %item
accept:
  %owner = load %item.owner
  ret %owner
}
";

/// `{n}` is the step's number, and `{callee}` an earlier function.
const STEPS: [&str; 8] = [
    // An object that escapes.
    "  %new{n} = new Item
  call @Item.init(%new{n}, %list, %sum)
  store %new{n}.owner, %item
  %list = %new{n}
",
    // An object that does not escape.
    "  %temporary{n} = new Heavy
  call @Item.init(%temporary{n}, %item, {n})
  %score{n} = call %temporary{n}.score()
  %sum = add %sum, %score{n}
",
    // An object that escapes on one path.
    "  %maybe{n} = new Item
  store %maybe{n}.next, %list
  %large{n} = gt %sum, {n}
  br %large{n}, publish{n}, after{n}
publish{n}:
  store @latest, %maybe{n}
  jump after{n}
after{n}:
",
    // A walk that merges references.
    "  %next{n} = load %item.next
  %last{n} = eq %next{n}, null
  br %last{n}, extend{n}, after{n}
extend{n}:
  %next{n} = new Item
  store %item.next, %next{n}
  jump after{n}
after{n}:
  %item = %next{n}
",
    // A loop that fills an array.
    "  %children{n} = new Item[4]
  %i{n} = 0
  jump fill{n}
fill{n}:
  %child{n} = new Item
  store %child{n}.owner, %item
  store %children{n}[%i{n}], %child{n}
  %i{n} = add %i{n}, 1
  %more{n} = lt %i{n}, 4
  br %more{n}, fill{n}, after{n}
after{n}:
  store %item.children, %children{n}
",
    // Dispatch and arithmetic.
    "  %score{n} = call %item.score()
  %scaled{n} = mul %score{n}, {n}
  %sum = xor %sum, %scaled{n}
  store %item.weight, %sum
",
    // A call.
    "  %result{n} = call {callee}(%item, %sum)
  store %item.owner, %result{n}
",
    // A call with a handler.
    "  %list = call {callee}(%list, %sum) catch failed{n}
  jump after{n}
failed{n}(%error{n}: Object):
  %sum = sub %sum, 1
  jump after{n}
after{n}:
",
];

/// A module of `functions` functions, each of `steps` steps. It is made to be compiled, not run.
pub fn program(functions: usize, steps: usize) -> String {
    let main = "func @main(%seed: i64) {\n  %item = new Item\n";
    chain(functions, steps) + main + &format!("  call @f{functions}(%item, %seed)\n  ret\n}}\n")
}

/// A module in which all the functions are reachable, but `@main` with 0 only prints a line.
pub fn mostly_unrun(functions: usize) -> String {
    let main = "func @main(%seed: i64) {\n  %item = new Item\n  %score = call %item.score()\n";
    let choice = "  print %score\n  %more = ne %seed, 0\n  br %more, rest, done\nrest:\n";
    let rest = format!("  call @f{functions}(%item, %seed)\n  jump done\ndone:\n  ret\n}}\n");
    chain(functions, 8) + main + choice + &rest
}

fn chain(functions: usize, steps: usize) -> String {
    let mut random = Rng::with_seed(1);
    let mut text = DECLARATIONS.to_owned();
    // Dealing from a shuffled pack gives programs of every length the same mix.
    let mut pack = Vec::new();
    for function in 1..=functions {
        text += &format!("func @f{function}(%item: Item, %sum: i64): Item {{\n");
        text += "  %list = load @latest\n";
        for step in 0..steps {
            if pack.is_empty() {
                pack.extend(STEPS);
                random.shuffle(&mut pack);
            }
            let callee = format!("@f{}", random.usize(..function));
            let template = pack.pop().expect("the pack was just filled");
            text += &template.replace("{n}", &step.to_string()).replace("{callee}", &callee);
        }
        // Each function calls the one before it, so that all are reachable.
        text += &format!("  %list = call @f{}(%list, %sum)\n  ret %list\n}}\n", function - 1);
    }
    text
}

/// One function that makes `count` objects, each before a branch, and uses them all at its end.
pub fn live_references(count: usize) -> String {
    let mut text = "class Item { next: Item }\nfunc @main(%seed: i64) {\n".to_owned();
    for n in 0..count {
        text += &format!("  %item{n} = new Item\n  blackhole %item{n}\n  %found = eq %seed, {n}\n");
        text += &format!("  br %found, show{n}, after{n}\nshow{n}:\n  print {n}\n");
        text += &format!("  jump after{n}\nafter{n}:\n");
    }
    text.extend((0..count).map(|n| format!("  blackhole %item{n}\n")));
    text + "  ret\n}\n"
}
