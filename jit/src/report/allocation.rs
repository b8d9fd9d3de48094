//! Allocated bytes by call stack and type, as estimated from samples.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use unbar_runtime::abi::SiteId;
use unbar_runtime::findings::Sampled;
use unbar_runtime::{Calls, Exit};

use crate::api::Modules;
use crate::ir::Type;
use crate::{Location, Vm};

/// An error is stated as so many standard deviations.
const DEVIATIONS: f64 = 3.0;

/// What stands for the outer calls of a stack that was too deep.
const OUTER_CALLS: &str = "(outer calls)";

/// Who allocated how much in the heap.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AllocationProfile {
    /// The sum over the stacks.
    pub bytes: u64,
    /// As [`AllocatingStack::error_bytes`], for that sum.
    pub error_bytes: u64,
    /// Most bytes first.
    pub stacks: Vec<AllocatingStack>,
}

/// What one stack of functions allocated of one type.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AllocatingStack {
    /// Outermost first, with those that were inlined.
    pub functions: Vec<Arc<str>>,
    /// The type of the objects.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// An estimate of their size together.
    pub bytes: u64,
    /// Three standard deviations of that estimate, or more.
    pub error_bytes: u64,
}

impl AllocationProfile {
    /// Writes a line for each stack, as in `main;f;g;Type 1234`. Tools for flame graphs call that the
    /// folded format. A semicolon in a name becomes a comma, and a control character a space.
    pub fn write_folded(&self, to: impl Write) -> io::Result<()> {
        let (mut to, mut line) = (BufWriter::new(to), String::new());
        for stack in &self.stacks {
            line.clear();
            for name in stack.functions.iter().chain([&stack.ty]) {
                line.extend(name.chars().map(|letter| match letter {
                    ';' => ',',
                    _ if letter.is_control() => ' ',
                    _ => letter,
                }));
                line.push(';');
            }
            line.pop();
            writeln!(to, "{line} {}", stack.bytes)?;
        }
        to.flush()
    }
}

/// An index into [`Resolver::names`].
type NameId = usize;

/// One object of an allocation, with the functions of its innermost call.
type GroupMember = (Type, u64, Vec<NameId>);

/// Most samples have the same few calls, so each is resolved once.
struct Resolver<'m> {
    modules: &'m Modules,
    names: IndexSet<Arc<str>, FxBuildHasher>,
    /// The functions behind each return address, innermost first.
    functions: FxHashMap<usize, Vec<NameId>>,
    groups: FxHashMap<SiteId, Vec<GroupMember>>,
}

impl Resolver<'_> {
    fn name(&mut self, name: &str) -> NameId {
        self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0)
    }

    fn names_of(&mut self, frames: impl IntoIterator<Item = Location>) -> Vec<NameId> {
        frames.into_iter().map(|frame| self.name(&frame.function)).collect()
    }

    /// Gives the functions of all but the `skipped` innermost calls.
    fn functions(&mut self, calls: &Calls, skipped: usize) -> Vec<NameId> {
        let mut all = Vec::new();
        for &address in calls.return_addresses.iter().skip(skipped) {
            if !self.functions.contains_key(&address) {
                let call = Calls { return_addresses: vec![address], leases: calls.leases.clone() };
                let names = self.names_of(self.modules.program.loaded().backtrace(&call));
                self.functions.insert(address, names);
            }
            all.extend(&self.functions[&address]);
        }
        all.extend(
            (calls.return_addresses.len() == Exit::MAX_BACKTRACE).then(|| self.name(OUTER_CALLS)),
        );
        all
    }

    /// Gives the objects of a sample. Each has a size to weigh it against the others, and its whole
    /// stack.
    fn members(&mut self, sampled: &Sampled) -> Vec<GroupMember> {
        let Some(site) = sampled.site.filter(|_| sampled.class.is_none()) else {
            let ty =
                sampled.class.and_then(|class| self.modules.declarations().numbered_type(class));
            return Vec::from_iter(ty.map(|ty| (ty, 1, self.functions(&sampled.calls, 0))));
        };
        if !self.groups.contains_key(&site) {
            let group = self.modules.allocations(site).into_iter();
            let group = group.map(|(it, frames)| (it.ty, it.size, self.names_of(frames))).collect();
            self.groups.insert(site, group);
        }
        let outer = self.functions(&sampled.calls, 1);
        let whole = |(ty, size, inner): &GroupMember| (*ty, *size, [&inner[..], &outer].concat());
        self.groups[&site].iter().map(whole).collect()
    }
}

impl Vm {
    /// What each call stack has allocated so far. `None` unless the VM
    /// [samples its allocation](crate::VmBuilder::sample_allocation).
    pub fn allocation_profile(&self) -> Option<AllocationProfile> {
        let (samples, modules) = (self.runtime().allocation_samples()?, self.modules());
        let (names, functions, groups) = Default::default();
        let mut resolver = Resolver { modules, names, functions, groups };
        let mut sums = FxHashMap::<(Vec<NameId>, Type), (f64, f64)>::default();
        for sampled in &samples {
            let members = resolver.members(sampled);
            let whole: u64 = members.iter().map(|&(_, size, _)| size).sum();
            // Objects of one group that are alike share their luck, so their shares add up first.
            let mut shares = FxHashMap::<_, f64>::default();
            for (ty, size, functions) in members {
                *shares.entry((functions, ty)).or_default() += size as f64 / whole as f64;
            }
            for (key, share) in shares {
                let (bytes, variance) = sums.entry(key).or_default();
                *bytes += share * sampled.bytes as f64;
                *variance += share * share * sampled.variance;
            }
        }

        let error = |variance: f64| (DEVIATIONS * variance.sqrt()).ceil() as u64;
        let stack =
            |((functions, ty), (bytes, variance)): ((Vec<NameId>, _), (f64, _))| AllocatingStack {
                functions: functions.iter().rev().map(|&id| resolver.names[id].clone()).collect(),
                ty: modules.type_name(ty).into(),
                bytes: bytes.round() as u64,
                error_bytes: error(variance),
            };
        let mut stacks: Vec<_> = sums.into_iter().map(stack).collect();
        stacks.sort_by(|a, b| {
            (Reverse(a.bytes), &a.functions, &a.ty).cmp(&(Reverse(b.bytes), &b.functions, &b.ty))
        });
        Some(AllocationProfile {
            bytes: stacks.iter().map(|stack| stack.bytes).sum(),
            error_bytes: error(samples.iter().map(|sampled| sampled.variance).sum()),
            stacks,
        })
    }
}
