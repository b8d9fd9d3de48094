//! What was compiled while the program ran.

use comfy_table::Cell;
use unbar::report::{Compilation, Tier};

use super::{MAX_LINES, omitted};
use crate::sites::Language;
use crate::text::{self, Table, bytes, figure, heading, printable};
use crate::timing::Milliseconds;

/// There are none for a program that was compiled before it ran.
pub fn sections(compilations: &[Compilation], language: Language) -> Vec<String> {
    let of = |tier| Vec::from_iter(compilations.iter().filter(|it| it.tier == tier));
    let (baseline, optimized) = (of(Tier::Baseline), of(Tier::Optimized));
    let totals = (!baseline.is_empty())
        .then(|| totals([("baseline", &baseline), ("optimised", &optimized)]));
    totals
        .into_iter()
        .chain((!optimized.is_empty()).then(|| costliest(optimized, language)))
        .collect()
}

fn totals(tiers: [(&str, &[&Compilation]); 2]) -> String {
    let names = ["compilations", "functions", "code", "time"];
    let mut table = Table::new([Cell::new("tier")].into_iter().chain(names.map(figure)));
    for (tier, all) in tiers {
        let cells = [
            text::count(all.len() as u64),
            text::count(all.iter().map(|it| it.functions).sum()),
            bytes(all.iter().map(|it| it.code_bytes).sum()),
            Milliseconds(all.iter().fold(0.0, |sum, it| sum + it.duration_ms)).to_string(),
        ];
        table.push([Cell::new(tier)].into_iter().chain(cells.map(figure)));
    }
    heading("Compiler") + &table.render()
}

/// Lists the longest compilations, in the order in which they began.
fn costliest(mut optimized: Vec<&Compilation>, language: Language) -> String {
    let rest = omitted(optimized.len(), "more compilation");
    optimized.sort_by(|a, b| b.duration_ms.total_cmp(&a.duration_ms));
    optimized.truncate(MAX_LINES);
    optimized.sort_by(|a, b| a.started_ms.total_cmp(&b.started_ms));
    let names = ["began at", "took", "functions", "code"];
    let mut table = Table::new([Cell::new("hot")].into_iter().chain(names.map(figure)));
    for compilation in optimized {
        let in_loop =
            compilation.loop_line.map(|in_ir| match (language, compilation.loop_source_line) {
                (Language::Ir, _) => format!(", the loop at line {in_ir}"),
                (Language::Java, Some(line)) => format!(", the loop at line {line}"),
                (Language::Java, None) => ", a loop".into(),
            });
        let name = format!("@{}{}", printable(&compilation.function), in_loop.unwrap_or_default());
        let [began, took] = [compilation.started_ms, compilation.duration_ms]
            .map(|it| Milliseconds(it).to_string());
        let cells =
            [began, took, text::count(compilation.functions), bytes(compilation.code_bytes)];
        table.push([Cell::new(name)].into_iter().chain(cells.map(figure)));
    }
    heading("Optimised") + &table.render() + &rest
}
