//! Weak references. A key may be cleared at any collection after it is dropped, so a program reads
//! one only while it holds the key, or after a `gc full` and before it drops anything more.

use super::Generator;
use super::world::{Kind, Type};
use crate::random::tree::Node;

const ROOTS: u64 = 3;

/// `@show_weaks` also empties the queue, whose order means nothing.
const DECLARATIONS: &str = r#"class Key {
    id: i64
    next: any
    }
    func @show_key(%value: any) {
    %is_key = is %value, Key
    br %is_key, key, other
    key:
    %key = cast %value, Key
    %id = load %key.id
    write "key ", %id, ","
    ret
    other:
    tailcall @show_any(%value, 2)
    }
    func @show_weaks(%weaks: Weak[], %queue: WeakQueue) {
    %left = len %weaks
    jump test
    test:
    %left = sub %left, 1
    switch %left, element, -1: drain(0, 0)
    element:
    %weak = load %weaks[%left]
    %absent = eq %weak, null
    br %absent, test, present
    present:
    %key = weak_key %weak
    call @show_key(%key)
    %value = weak_value %weak
    call @show_key(%value)
    write "/"
    jump test
    drain(%count: i64, %sum: i64):
    %weak = next_cleared %queue
    %absent = eq %weak, null
    br %absent, done, cleared
    cleared:
    %data = load %weak.data
    %number = cast %data, i64
    %sum = add %sum, %number
    %count = add %count, 1
    jump drain(%count, %sum)
    done:
    print %count, " ", %sum
    ret
    }"#;

/// Keys that only the statements of one shape can name, and the `Weak`s among them.
struct WeakGraph {
    n: u32,
    keys: u64,
    weaks: u64,
    /// The `Weak`s that an array holds to the end. Only those are read, or have a queue.
    listed: Vec<u64>,
}

impl Generator {
    /// Any object is the key, and is held until the `Weak` has been read.
    pub fn weak_of_kept_key(&mut self) -> Option<()> {
        let (key, n) = (self.target(&Type::Object), self.serial());
        let value = match self.dice.chance(70) {
            true => self.young(&Type::Any).to_string(),
            false => self.value(&Kind::nullable(Type::Any)),
        };
        let data = self.nested(|this| {
            this.possible_pause();
            this.statements(2);
            let data = this.young(&Type::Any);
            this.emit(format!("store %weak{n}.data, {data}"));
            this.possible_pause();
        });
        let text = format!(
            "%key{n} = {key}
            %weak{n} = weak %key{n}, {value}
            ...
            %found{n} = weak_key %weak{n}
            %value{n} = weak_value %weak{n}
            %same{n} = eq %found{n}, %key{n}
            assert %same{n}
            blackhole %key{n}"
        );
        self.emit_around(text, [data]);
        for read in [format!("%value{n}"), format!("load %weak{n}.data")] {
            let read = self.define(Kind::nullable(Type::Any), &read);
            self.show(&read);
        }
        Some(())
    }

    /// Chains and cycles of ephemerons, which lose and change their roots between full collections.
    pub fn weak_graph(&mut self) -> Option<()> {
        self.unless_worker().filter(|()| self.draft.repeats <= 3)?;
        self.draft.charge(300);
        self.show_any_function();
        self.helper("Key", Node::leaf(DECLARATIONS.to_owned()));
        let (n, keys, weaks) = (self.serial(), self.dice.between(1..=5), self.dice.between(1..=6));
        let listed = (0..weaks).filter(|&weak| weak == 0 || self.dice.chance(75)).collect();
        let graph = WeakGraph { n, keys, weaks, listed };
        let built = self.nested(|this| this.build(&graph));
        // One key may be held to the end by a variable, or by an object that need not be in the heap.
        let key = self.key_of(&graph);
        let (hold, use_key) = match self.dice.between(0..=3) {
            0 => (String::new(), format!("blackhole {key}")),
            1 => (
                format!("%holder{n} = new Key\nstore %holder{n}.next, {key}"),
                format!("%held{n} = load %holder{n}.next\nblackhole %held{n}"),
            ),
            2 => (format!("%holder{n} = new Key\nstore %holder{n}.next, {key}"), String::new()),
            _ => Default::default(),
        };
        // Each reading has its own uses, since a pass may find that later ones are never reached.
        let uses = format!("{use_key}\nblackhole %roots{n}\nblackhole %weaks{n}");
        let rounds = self.nested(|this| {
            for _ in 0..this.dice.between(0..=2) {
                this.change_roots(&graph, &uses);
            }
        });
        let text = format!(
            "%queue{n} = weak_queue
            %weaks{n} = new Weak[{weaks}]
            %roots{n} = new any[{ROOTS}]
            ...
            {hold}
            ...
            gc full
            call @show_weaks(%weaks{n}, %queue{n})
            {uses}"
        );
        self.emit_around(text, [built, rounds]);
        Some(())
    }

    fn key_of(&self, graph: &WeakGraph) -> String {
        format!("%key{}_{}", graph.n, self.dice.between(0..=graph.keys - 1))
    }

    fn sometimes_collect(&mut self) {
        if self.dice.chance(20) {
            self.collect();
        }
    }

    fn build(&mut self, graph: &WeakGraph) {
        let n = graph.n;
        for id in 0..graph.keys {
            let new = if self.dice.chance(10) { "new_immortal" } else { "new" };
            self.emit(format!("%key{n}_{id} = {new} Key\nstore %key{n}_{id}.id, {id}"));
            self.sometimes_collect();
        }
        for id in 0..graph.weaks {
            let value = match self.dice.between(0..=5) {
                0 => self.young(&Type::Any).to_string(),
                1 if id > 0 => format!("%weak{n}_{}", self.dice.between(0..=id - 1)),
                _ => self.key_of(graph),
            };
            let (weak, key) = (format!("%weak{n}_{id}"), self.key_of(graph));
            self.emit(match graph.listed.contains(&id) {
                true => format!(
                    "{weak} = weak {key}, {value}, {}
                    %data{n} = pack {}
                    store {weak}.data, %data{n}
                    store %weaks{n}[{id}], {weak}",
                    if self.dice.chance(70) { format!("%queue{n}") } else { "null".to_owned() },
                    1_i64 << (10 * id)
                ),
                false => {
                    format!(
                        "{weak} = weak {key}, {value}\nstore {}.next, {weak}",
                        self.key_of(graph)
                    )
                }
            });
            self.sometimes_collect();
        }
        for root in 0..self.dice.between(0..=ROOTS) {
            let [key, other] = [(); 2].map(|()| self.key_of(graph));
            self.emit(match self.dice.chance(75) {
                true => format!("store %roots{n}[{root}], {key}"),
                false => format!("store {other}.next, {key}"),
            });
        }
    }

    /// What it reads from a `Weak` may become the only way to an object, while marking is held.
    fn change_roots(&mut self, graph: &WeakGraph, uses: &str) {
        let (n, m, dice) = (graph.n, self.serial(), &self.dice);
        let weak = format!("%weak{n}_{}", dice.pick(&graph.listed).expect("the first is listed"));
        let part = dice.one_of(["weak_key", "weak_value"]);
        let [kept, dropped] = [(); 2].map(|()| dice.between(0..=ROOTS - 1));
        let mark = format!("gc mark {}", dice.one_of([0, 1, 2, 3, 5, 8, 1000]));
        let mark = if dice.chance(60) { &mark } else { "" };
        let between = dice.one_of(["", "", "gc minor", "gc finish", "gc full"]);
        self.emit(format!(
            "gc full
            call @show_weaks(%weaks{n}, %queue{n})
            {mark}
            %read{m} = {part} {weak}
            {uses}
            store %roots{n}[{dropped}], null
            {between}
            store %roots{n}[{kept}], %read{m}"
        ));
        match self.dice.between(0..=3) {
            0 => self.statements(2),
            1 => self.gc("finish"),
            _ => self.sometimes_collect(),
        }
    }
}
