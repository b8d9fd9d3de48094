//! Rewrites the tables of a Markdown page, each between `<!-- table ID -->` and `<!-- end -->`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::table::Table;

const START: &str = "<!-- table ";
const END: &str = "<!-- end -->";

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn update(path: &Path, tables: &[Table]) -> Result<()> {
    let failure = || format!("cannot update {}", path.display());
    let page = tables.iter().try_fold(read(path)?, |page, table| replace(&page, table));
    fs::write(path, page.with_context(failure)?).with_context(failure)?;
    for table in tables {
        if let Some(chart) = &table.chart {
            let file = path.with_file_name(chart_file(table));
            fs::write(&file, chart).with_context(|| format!("cannot write {}", file.display()))?;
        }
    }
    Ok(())
}

fn chart_file(table: &Table) -> String {
    format!("{}.svg", table.id)
}

fn replace(page: &str, table: &Table) -> Result<String> {
    let start = format!("{START}{} -->", table.id);
    let (before, rest) = page.split_once(&start).with_context(|| format!("it has no `{start}`"))?;
    let unclosed = || format!("`{start}` has no `{END}`");
    let (old, after) = rest.split_once(END).with_context(unclosed)?;
    ensure!(!old.contains(START), unclosed());
    let image =
        table.chart.as_ref().map(|_| format!("![{}]({})\n\n", table.title, chart_file(table)));
    let image = image.unwrap_or_default();
    Ok(format!("{before}{start}\n\n{image}{table}\n{END}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Cell;

    fn table() -> Table {
        let mut table = Table::new("b", "B", &["name", "count"]);
        table.row("x", [Cell::count(1234)]);
        table
    }

    #[test]
    fn only_the_named_table_changes() {
        let other = "text\n<!-- table a -->\nkept\n<!-- end -->\n";
        let page = format!("{other}<!-- table b -->\nold\n<!-- end -->\nmore\n");
        let grid = "| name | count |\n|------|-------|\n| x    | 1,234 |\n";
        let expected = format!("{other}<!-- table b -->\n\n{grid}\n<!-- end -->\nmore\n");
        assert_eq!(replace(&page, &table()).unwrap(), expected);
        assert_eq!(replace(&expected, &table()).unwrap(), expected);
    }

    #[test]
    fn a_chart_is_written_beside_the_page_that_shows_it() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("page.md");
        fs::write(&page, "<!-- table b --><!-- end -->").unwrap();
        let mut table = table();
        table.chart = Some("<svg/>".into());
        update(&page, &[table]).unwrap();
        assert!(read(&page).unwrap().contains("![B](b.svg)"));
        assert_eq!(read(&folder.path().join("b.svg")).unwrap(), "<svg/>");
    }

    #[test]
    fn a_missing_marker_costs_no_text() {
        for page in ["", "<!-- table b -->", "<!-- table b -->text<!-- table c --><!-- end -->"] {
            let error = replace(page, &table()).unwrap_err().to_string();
            assert!(error.contains("<!-- table b -->"), "{error}");
        }
    }
}
