//! Copies lie in the order in which programs walk them.

use super::*;

/// Gives the addresses of some objects of a structure, after a collection that keeps it young, and
/// again after one that promotes it.
fn layouts(
    build: impl Fn(&mut Mutator) -> Root,
    choose: impl Fn(&Mutator, &Root) -> Vec<Root>,
) -> [Vec<usize>; 2] {
    let mut runtime = runtime(Config { gc_threads: Some(1), ..verified() });
    let mutator = runtime.mutator();
    let root = build(mutator);
    [1, 0].map(|promotion_age| {
        mutator.minor_with(promotion_age, false).unwrap();
        choose(mutator, &root).iter().map(|object| mutator.address(object)).collect()
    })
}

/// Lists both children of a node, then all below the left one, and then all below the right.
fn children_in_order(mutator: &Mutator, node: &Root) -> Vec<Root> {
    let children: Vec<_> =
        [LEFT, RIGHT].into_iter().filter_map(|it| mutator.get(node, it)).collect();
    let below = children.iter().flat_map(|child| children_in_order(mutator, child));
    children.iter().cloned().chain(below).collect()
}

#[test]
fn the_first_field_comes_first() {
    for addresses in layouts(|mutator| mutator.tree(8, 0), children_in_order) {
        assert_eq!(addresses.len(), 510);
        assert!(addresses.is_sorted_by(|first, second| first + NODE_SIZE == *second));
    }
}

fn fill_with_trees(mutator: &mut Mutator, array: &Root) {
    for index in (0..mutator.length(array) as usize).rev() {
        let tree = mutator.tree(1, 0);
        mutator.set(array, element(index), Some(&tree));
    }
}

fn elements(mutator: &Mutator, array: &Root) -> Vec<Root> {
    let indexes = 0..mutator.length(array) as usize;
    indexes.map(|index| mutator.get(array, element(index)).unwrap()).collect()
}

fn below_elements(mutator: &Mutator, array: &Root) -> Vec<Root> {
    elements(mutator, array).iter().flat_map(|tree| children_in_order(mutator, tree)).collect()
}

#[test]
fn the_first_element_comes_first_in_short_long_and_tenured_arrays() {
    for (length, is_tenured) in [(100, false), (1000, false), (100, true), (1000, true)] {
        let build = |mutator: &mut Mutator| {
            let array = mutator.array(NODES, length);
            if is_tenured {
                mutator.collect().unwrap();
            }
            fill_with_trees(mutator, &array);
            array
        };
        for choose in [elements, below_elements] {
            for addresses in layouts(build, choose) {
                assert!(
                    addresses.len() >= length && addresses.is_sorted(),
                    "{length} {is_tenured}"
                );
            }
        }
    }
}

#[test]
fn the_first_row_comes_first_in_an_array_of_long_arrays() {
    let build = |mutator: &mut Mutator| {
        let rows = mutator.array(NODES, 4);
        for index in (0..4).rev() {
            let row = mutator.array(NODES, 200);
            fill_with_trees(mutator, &row);
            mutator.set(&rows, element(index), Some(&row));
        }
        rows
    };
    let cells = |mutator: &Mutator, rows: &Root| {
        elements(mutator, rows).iter().flat_map(|row| elements(mutator, row)).collect()
    };
    assert!(layouts(build, cells).iter().all(|addresses| addresses.is_sorted()));
}
