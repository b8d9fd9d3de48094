//! Finds the user's own lines behind allocation outside TLABs.

use std::cmp::Reverse;

use unbar::Location;
use unbar::report::{OutsideSite, TlabStats};

use crate::sites;
use crate::text::printable;

/// The packages of Java's class library, and of its kernel.
const LIBRARY: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "unbar."];

/// The part of a site that one line is to blame for.
pub struct Culprit<'a> {
    pub site: &'a OutsideSite,
    /// The user's line that called it. It is `None` for a line of their own that has one caller or none.
    pub caller: Option<&'a Location>,
    pub allocations: u64,
    pub bytes: u64,
    pub largest_request: u64,
}

/// The importer's own helpers have no position.
fn is_library(at: &Location) -> bool {
    let is_java = sites::java_position(at).is_some();
    (is_java && LIBRARY.iter().any(|package| at.function.starts_with(package)))
        || (at.position.is_none() && at.function.contains('<'))
}

/// The culprit with the most bytes comes first.
pub fn culprits(tlab: &TlabStats) -> Vec<Culprit<'_>> {
    let mut all: Vec<_> = tlab.outside_sites.iter().flat_map(of_site).collect();
    all.sort_by_key(|culprit| Reverse(culprit.bytes));
    all
}

fn of_site(site: &OutsideSite) -> Vec<Culprit<'_>> {
    let mut culprits = Vec::<Culprit>::new();
    for stack in &site.callers {
        let caller = stack.frames.iter().find(|at| !is_library(at));
        let culprit = match culprits
            .iter()
            .position(|it| it.caller.map(sites::place) == caller.map(sites::place))
        {
            Some(known) => &mut culprits[known],
            None => culprits.push_mut(Culprit {
                site,
                caller,
                allocations: 0,
                bytes: 0,
                largest_request: 0,
            }),
        };
        culprit.allocations += stack.allocations;
        culprit.bytes += stack.bytes;
        culprit.largest_request = culprit.largest_request.max(stack.largest_request);
    }
    if let [only] = &mut culprits[..]
        && site.location().is_some_and(|at| !is_library(&at))
    {
        only.caller = None;
    }
    culprits
}

impl Culprit<'_> {
    /// The user's line comes first.
    pub fn place(&self) -> String {
        printable(&match (self.site.location(), self.caller) {
            (None, None) => "the runtime".into(),
            (Some(site), None) => sites::place(&site),
            (None, Some(caller)) => format!("{}, through the runtime", sites::place(caller)),
            (Some(site), Some(caller)) if is_library(&site) => {
                format!("{}, through {}", sites::place(caller), sites::place(&site))
            }
            (Some(site), Some(caller)) => {
                format!("{}, called by {}", sites::place(&site), sites::place(caller))
            }
        })
    }
}
