//! Random operations on an object graph, compared with a plain model of it.

use super::*;

const REGISTERS: usize = 12;

#[derive(Clone, Copy)]
enum Edge {
    To(usize),
    /// Null or an immediate.
    Bits(u64),
}

/// Objects are numbered in order of allocation.
#[derive(Default)]
struct Model {
    /// For each object, the offsets that the test uses, and what each holds.
    edges: Vec<Vec<(usize, Edge)>>,
    registers: Vec<(Root, usize)>,
}

impl Model {
    /// Every object has a node with its number in its first slot.
    fn allocate(&mut self, mutator: &mut Mutator, random: &mut fastrand::Rng) -> (Root, usize) {
        let (object, offsets) = match random.u8(..16) {
            0 => (mutator.array(WIDE, 0), vec![LEFT, RIGHT, FAR]),
            1..=3 => {
                let most = random.choice([8, 140, 140, 3000]).unwrap();
                let length = random.usize(4..most);
                let indexes = [0, 1, length / 2, length - 1];
                (mutator.array(NODES, length), indexes.map(element).into())
            }
            _ => (mutator.node(0), vec![LEFT, RIGHT]),
        };
        let id = self.edges.len();
        let label = mutator.node(id as u64);
        mutator.set(&object, offsets[0], Some(&label));
        self.edges.push(offsets[1..].iter().map(|&offset| (offset, Edge::Bits(0))).collect());
        (object, id)
    }

    fn assert_is(mutator: &Mutator, object: &Root, id: usize) {
        let first = if object.class() == NODES { element(0) } else { LEFT };
        assert_eq!(mutator.value(&mutator.get(object, first).unwrap()), id as u64);
    }

    fn step(&mut self, mutator: &mut Mutator, random: &mut fastrand::Rng) {
        let [a, b] = [(); 2].map(|()| random.usize(..REGISTERS));
        let (object, id) = self.registers[a].clone();
        let edge = random.usize(..self.edges[id].len());
        let (offset, target) = self.edges[id][edge];
        match random.u32(..1000) {
            0 => mutator.collect().unwrap(),
            1..4 => mutator.finish().unwrap(),
            4..8 => mutator.mark(random.usize(..20)),
            8..20 => mutator.minor(),
            20..200 => self.registers[a] = self.allocate(mutator, random),
            200..280 => {
                let bits = immediate_like(mutator.address(&self.registers[b].0), random);
                mutator.set_bits(&object, offset, bits);
                self.edges[id][edge].1 = Edge::Bits(bits);
            }
            280..640 => {
                let (value, value_id) = &self.registers[b];
                mutator.set(&object, offset, Some(value));
                self.edges[id][edge].1 = Edge::To(*value_id);
            }
            _ => match target {
                Edge::Bits(bits) => assert_eq!(mutator.bits(&object, offset), bits),
                Edge::To(target) => {
                    let found = mutator.get(&object, offset).unwrap();
                    Self::assert_is(mutator, &found, target);
                    self.registers[b] = (found, target);
                }
            },
        }
    }
}

pub fn exercise(mutator: &mut Mutator, seed: u64, steps: usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut model = Model::default();
    model.registers = (0..REGISTERS).map(|_| model.allocate(mutator, &mut random)).collect();
    (0..steps).for_each(|_| model.step(mutator, &mut random));
}

#[test]
fn the_graph_survives_every_mix_of_collections() {
    for seed in 0..12 {
        let gc_stress = [None, Some(1), Some(7)][seed as usize % 3];
        let young = Some([8 * KIB, 64 * KIB][seed as usize % 2] as u64);
        let gc_threads = (seed >= 6).then_some(3);
        let mut runtime = runtime(Config { gc_stress, gc_threads, young, ..limited(MIB) });
        exercise(runtime.mutator(), seed, 20_000);
        let gc = runtime.stats().gc;
        assert!(gc.concurrent_cycles > 0 && gc.full > 0 && gc.promoted_bytes > 0, "{gc:?}");
    }
}

#[test]
fn stress_repeats_exactly_and_mixes_all_kinds() {
    let run = || {
        let mut runtime = runtime(Config { gc_stress: Some(2), ..verified() });
        drop(runtime.mutator().list(1000));
        let gc = runtime.stats().gc;
        (gc.minor, gc.full, gc.concurrent_cycles, gc.promoted_bytes)
    };
    let first @ (minor, full, cycles, _) = run();
    assert_eq!(minor + full, 500);
    assert!(full > 0 && cycles > 0);
    assert_eq!(run(), first);
}
