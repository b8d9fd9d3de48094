//! Finds the user's own lines behind allocation outside TLABs.

use std::cmp::Reverse;

use unbar::Location;
use unbar::report::{OutsideSite, TlabStats};

use crate::sites::Language;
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
    language: Language,
}

/// The importer's own helpers have no position.
fn is_library(at: &Location, language: Language) -> bool {
    language == Language::Java
        && (at.position.is_none() && at.function.contains('<')
            || LIBRARY.iter().any(|package| at.function.starts_with(package)))
}

/// What the lines of the sites and of their callers show.
pub fn language_of(tlab: &TlabStats) -> Language {
    let stacks = tlab.outside_sites.iter().flat_map(|site| &site.callers);
    let own: Vec<_> = tlab.outside_sites.iter().filter_map(OutsideSite::location).collect();
    Language::shown_by(stacks.flat_map(|stack| &stack.frames).chain(&own))
}

/// The culprit with the most bytes comes first.
pub fn culprits(tlab: &TlabStats, language: Language) -> Vec<Culprit<'_>> {
    let mut all: Vec<_> = tlab.outside_sites.iter().flat_map(|it| of_site(it, language)).collect();
    all.sort_by_key(|culprit| Reverse(culprit.bytes));
    all
}

fn of_site(site: &OutsideSite, language: Language) -> Vec<Culprit<'_>> {
    let (mut culprits, place) = (Vec::<Culprit>::new(), |at| language.place(at));
    for stack in &site.callers {
        let caller = stack.frames.iter().find(|at| !is_library(at, language));
        let culprit = match culprits.iter().position(|it| it.caller.map(place) == caller.map(place))
        {
            Some(known) => &mut culprits[known],
            None => culprits.push_mut(Culprit {
                site,
                caller,
                allocations: 0,
                bytes: 0,
                largest_request: 0,
                language,
            }),
        };
        culprit.allocations += stack.allocations;
        culprit.bytes += stack.bytes;
        culprit.largest_request = culprit.largest_request.max(stack.largest_request);
    }
    if let [only] = &mut culprits[..]
        && site.location().is_some_and(|at| !is_library(&at, language))
    {
        only.caller = None;
    }
    culprits
}

impl Culprit<'_> {
    /// Whether it is the importer's own work before a Java program starts, which no user can change.
    pub fn is_start_up(&self) -> bool {
        let blamed = self.caller.cloned().or_else(|| self.site.location());
        self.language == Language::Java
            && blamed.is_some_and(|at| at.function == "main" && at.position.is_none())
    }

    /// The user's line comes first.
    pub fn place(&self) -> String {
        let place = |at: &Location| self.language.place(at);
        printable(&match (self.site.location(), self.caller) {
            (None, None) => "the runtime".into(),
            (Some(site), None) => place(&site),
            (None, Some(caller)) => format!("{}, through the runtime", place(caller)),
            (Some(site), Some(caller)) if is_library(&site, self.language) => {
                format!("{}, through {}", place(caller), place(&site))
            }
            (Some(site), Some(caller)) => {
                format!("{}, called by {}", place(&site), place(caller))
            }
        })
    }
}
