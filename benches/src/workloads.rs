//! The programs in `workloads/`, and the sizes at which they are measured.

use anyhow::Result;
use unbar::{Module, Value};

use crate::harness::Harness;

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    /// The same program in `java/`.
    pub java_class: &'static str,
    /// This size takes about 200 ms with all passes. It is fixed, so that counts can be compared over time.
    size: i64,
    smoke_test_size: i64,
}

macro_rules! workload {
    ($name:literal, $java_class:literal, $size:expr, $smoke_test_size:expr) => {
        Workload {
            name: $name,
            source: include_str!(concat!("../workloads/", $name, ".ir")),
            java_class: $java_class,
            size: $size,
            smoke_test_size: $smoke_test_size,
        }
    };
}

pub const BINARY_TREES: Workload = workload!("binary-trees", "BinaryTrees", 10_000_000, 1024);
pub const RAY_TRACER: Workload = workload!("ray-tracer", "RayTracer", 20_000, 3);

pub const ALL: [Workload; 9] = [
    workload!("array-list", "ArrayLists", 600_000, 300),
    workload!("ast-interpreter", "AstInterpreter", 20_000, 2),
    BINARY_TREES,
    workload!("lifetimes", "Lifetimes", 1_500_000, 512),
    workload!("lru-cache", "LruCache", 2_000_000, 600),
    workload!("persistent", "Persistent", 9_000, 3),
    workload!("queue", "MessageQueue", 1_000_000, 300),
    RAY_TRACER,
    workload!("red-black-tree", "RedBlackTree", 450_000, 600),
];

/// These lean on the collector and not on the passes, so they are measured only against HotSpot.
pub const FOR_THE_COLLECTOR: [Workload; 3] = [
    workload!("large-arrays", "LargeArrays", 200_000_000, 600),
    workload!("large-tree", "LargeTree", 4_000_000, 600),
    workload!("many-threads", "ManyThreads", 6_000_000, 600),
];

impl Workload {
    pub fn module(&self) -> Result<Module> {
        Ok(Module::parse(&format!("{}.ir", self.name), self.source)?)
    }

    pub fn size(&self, harness: &Harness) -> i64 {
        harness.scaled(self.size, self.smoke_test_size)
    }

    pub fn arguments(&self, harness: &Harness) -> [Value; 1] {
        [Value::I64(self.size(harness))]
    }
}

/// A program with the words of its command line.
pub struct Invocation {
    pub name: String,
    pub module: Module,
    pub words: Vec<String>,
}

/// Each of [`ALL`], and then each run of the Java program in `--classes`.
pub fn invocations(harness: &Harness) -> Result<Vec<Invocation>> {
    let mut all = Vec::new();
    for workload in &ALL {
        let words = vec![workload.size(harness).to_string()];
        all.push(Invocation { name: workload.name.into(), module: workload.module()?, words });
    }
    if let Some(importer) = harness.options.java_program() {
        let module = importer.import()?.module;
        all.extend(harness.options.arguments.iter().map(|line| Invocation {
            name: line.clone(),
            module: module.clone(),
            words: line.split_whitespace().map(String::from).collect(),
        }));
    }
    Ok(all)
}

/// A program in `java/` that leans on the class library, and so has no form in the IR.
pub struct JavaWorkload {
    pub name: &'static str,
    pub class: &'static str,
    /// This size takes about a second on HotSpot.
    size: u64,
}

pub const FOR_THE_COLLECTIONS: [JavaWorkload; 4] = [
    JavaWorkload { name: "game-of-life", class: "GameOfLife", size: 1_500_000 },
    JavaWorkload { name: "order-book", class: "OrderBook", size: 6_000_000 },
    JavaWorkload { name: "shortest-paths", class: "ShortestPaths", size: 1_000_000 },
    JavaWorkload { name: "word-counts", class: "WordCounts", size: 5_000_000 },
];

impl JavaWorkload {
    pub fn size(&self, harness: &Harness) -> u64 {
        harness.scaled(self.size, 300)
    }
}
