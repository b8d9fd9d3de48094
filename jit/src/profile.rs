//! A profile as it is saved: by names, so that it survives edits elsewhere in the program.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::ir::{self, Counted, FuncId, Function, Module, Type};

/// The version of the format. It rises only if a key goes or changes its meaning.
const SCHEMA: u32 = 1;

/// How often a program's blocks ran, and which classes and kinds its dispatches and tests met.
///
/// It steers only guesses. No profile, however wrong, changes what a program does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    schema: u32,
    functions: Arc<BTreeMap<String, FunctionCounts>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct FunctionCounts {
    shape: String,
    blocks: Vec<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sites: Vec<SavedSite>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct SavedSite {
    classes: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    kinds: BTreeMap<String, u64>,
    others: u64,
}

/// What was counted in each function that ran.
pub type CountsByFunction = FxHashMap<FuncId, Counted>;

impl Profile {
    /// The longest file that [`Profile::read`] takes.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// Reads what [`Profile::write`] wrote.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if it is no profile, or is damaged or cut short.
    pub fn read(from: impl Read) -> Result<Self, Error> {
        let refusal = |cause: &dyn std::fmt::Display| {
            Error::Unreadable(format!("cannot read the profile: {cause}"))
        };
        let text = io::read_to_string(from.take(Self::MAX_BYTES + 1)).map_err(|it| refusal(&it))?;
        if text.len() as u64 > Self::MAX_BYTES {
            return Err(refusal(&format_args!("it is over {} MiB", Self::MAX_BYTES >> 20)));
        }
        let text = text.trim_start_matches('\u{feff}');
        #[derive(Deserialize)]
        struct Version {
            schema: u32,
        }
        match serde_json::from_str(text).map_err(|it| refusal(&it))? {
            Version { schema: SCHEMA } => serde_json::from_str(text).map_err(|it| refusal(&it)),
            Version { schema } => Err(refusal(&format_args!(
                "it has schema {schema}, and this version reads {SCHEMA}"
            ))),
        }
    }

    /// Writes it as JSON.
    pub fn write(&self, mut to: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut to, self)?;
        writeln!(to)?;
        to.flush()
    }

    pub(crate) fn new(module: &Module, counts: impl Iterator<Item = (FuncId, Counted)>) -> Self {
        let site = |ir::SeenClasses { named, kinds, others }| {
            let classes =
                named.into_iter().map(|(id, runs)| (module.classes[id].name.clone(), runs));
            let kinds = Type::PACKED.into_iter().zip(kinds).filter(|&(_, runs)| runs > 0);
            let kinds = kinds.map(|(ty, runs)| (module.type_name(ty), runs));
            SavedSite { classes: classes.collect(), kinds: kinds.collect(), others }
        };
        let functions = counts.map(|(id, Counted { blocks, classes })| {
            let (function, sites) =
                (&module.functions[id], classes.into_iter().map(site).collect());
            (function.name.clone(), FunctionCounts { shape: shape(function), blocks, sites })
        });
        Self { schema: SCHEMA, functions: Arc::new(functions.collect()) }
    }

    /// The counts of the functions that `module` still has, in the same shape.
    pub(crate) fn counts_for(&self, module: &Module) -> CountsByFunction {
        let ids: FxHashMap<_, _> = module.classes.iter().map(|(id, it)| (&it.name, id)).collect();
        let site = |site: &SavedSite| {
            let kinds =
                Type::PACKED.map(|ty| site.kinds.get(&module.type_name(ty)).map_or(0, |it| *it));
            let mut met = ir::SeenClasses { named: Vec::new(), kinds, others: site.others };
            for (name, &runs) in &site.classes {
                match ids.get(name) {
                    Some(&class) => met.named.push((class, runs)),
                    None => met.others = met.others.saturating_add(runs),
                }
            }
            met
        };
        let counts = module.functions.iter().filter_map(|(id, function)| {
            let saved = self.functions.get(&function.name).filter(|saved| saved.fits(function))?;
            let classes = saved.sites.iter().map(site).collect();
            Some((id, Counted { blocks: saved.blocks.clone(), classes }))
        });
        counts.collect()
    }

    pub(crate) fn applied_to(&self, module: &Module) -> ir::SiteCounts {
        let mut profile = ir::SiteCounts::default();
        for (id, counted) in self.counts_for(module) {
            profile.add(&module.functions[id], &counted);
        }
        profile
    }

    /// The functions that it has, and that `module` lacks or has in another shape.
    pub(crate) fn stale_in(&self, module: &Module) -> Vec<&str> {
        let functions: FxHashMap<_, _> =
            module.functions.values().map(|it| (&it.name, it)).collect();
        let fits =
            |name, saved: &FunctionCounts| functions.get(name).is_some_and(|it| saved.fits(it));
        let stale = self.functions.iter().filter(|(name, saved)| !fits(*name, saved));
        stale.map(|(name, _)| name.as_str()).collect()
    }
}

impl FunctionCounts {
    fn fits(&self, function: &Function) -> bool {
        self.blocks.len() == function.blocks.len()
            && self.sites.len() == function.class_sites().count()
            && self.shape == shape(function)
    }
}

/// A checksum of each block's length and successors. Names, constants and lines are left out, since
/// counts outlive a change of those. Saved profiles hold it, so it must never change.
fn shape(function: &Function) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for data in function.blocks.values() {
        let successors = data.terminator.exit.successors();
        let sizes = [data.insts.len(), successors.len()].into_iter();
        for number in sizes.chain(successors.iter().map(|block| block.index())) {
            hasher.update(&(number as u32).to_le_bytes());
        }
    }
    format!("{:08x}", hasher.finalize())
}
