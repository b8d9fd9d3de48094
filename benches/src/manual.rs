//! Rewrites the tables of a Markdown page, each between `<!-- table ID -->` and `<!-- end -->`.
//!
//! A table that the page has no place for goes to a page of details beside it, which is all generated.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::table::Table;

const START: &str = "<!-- table ";
const END: &str = "<!-- end -->";
const DETAILS: &str = "benchmark-details.md";

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn update(path: &Path, tables: &[Table]) -> Result<()> {
    for table in tables {
        let (page, details) = (read(path)?, path.with_file_name(DETAILS));
        let (file, updated) = match page.contains(&marker(table)) {
            true => (path, replace(&page, table, "")),
            false => (&*details, put_among_details(&details, path, table)),
        };
        write(file, &updated.with_context(|| format!("cannot update {}", file.display()))?)?;
        if let Some(chart) = &table.chart {
            write(&path.with_file_name(chart_file(table)), chart)?;
        }
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Gives the text of the page of details, with that table in its section or in a new one.
fn put_among_details(details: &Path, headlines: &Path, table: &Table) -> Result<String> {
    let mut page = if details.exists() { read(details)? } else { heading_of_details(headlines) };
    if !page.contains(&marker(table)) {
        page += &format!("\n## `{}`\n\n{}{END}\n", table.id, marker(table));
    }
    replace(&page, table, &format!("{}.\n\n", table.title))
}

fn heading_of_details(headlines: &Path) -> String {
    let name = headlines.file_name().unwrap_or_default().display();
    format!(
        "# Benchmarks in detail\n\nThe benchmark runner writes this page. \
         [The benchmarks]({name}) have the headline tables, and the method of these.\n"
    )
}

fn marker(table: &Table) -> String {
    format!("{START}{} -->", table.id)
}

fn chart_file(table: &Table) -> String {
    format!("{}.svg", table.id)
}

fn replace(page: &str, table: &Table, caption: &str) -> Result<String> {
    let start = marker(table);
    let (before, rest) = page.split_once(&start).with_context(|| format!("it has no `{start}`"))?;
    let unclosed = || format!("`{start}` has no `{END}`");
    let (old, after) = rest.split_once(END).with_context(unclosed)?;
    ensure!(!old.contains(START), unclosed());
    let image =
        table.chart.as_ref().map(|_| format!("![{}]({})\n\n", table.title, chart_file(table)));
    let image = image.unwrap_or_default();
    Ok(format!("{before}{start}\n\n{caption}{image}{table}\n{END}{after}"))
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
        assert_eq!(replace(&page, &table(), "").unwrap(), expected);
        assert_eq!(replace(&expected, &table(), "").unwrap(), expected);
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
    fn a_table_with_no_place_goes_once_to_the_page_of_details() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("page.md");
        fs::write(&page, "text").unwrap();
        update(&page, &[table(), table()]).unwrap();
        assert_eq!(read(&page).unwrap(), "text");
        let details = read(&folder.path().join(DETAILS)).unwrap();
        assert!(details.contains("](page.md)"), "{details}");
        assert!(details.contains("## `b`\n\n<!-- table b -->\n\nB.\n\n| name"), "{details}");
        assert_eq!(details.matches("1,234").count(), 1);
    }

    #[test]
    fn a_missing_marker_costs_no_text() {
        for page in ["", "<!-- table b -->", "<!-- table b -->text<!-- table c --><!-- end -->"] {
            let error = replace(page, &table(), "").unwrap_err().to_string();
            assert!(error.contains("<!-- table b -->"), "{error}");
        }
    }
}
