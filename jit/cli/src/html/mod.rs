//! What the HTML reports share: one page that needs no scripts and no network, and its figures.
//!
//! `html!` escapes everything that is spliced in, so the user's text stays text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub fn page(title: &str, command: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · unbar " (command) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (body)
            }
        }
    }
}

/// A chart under its name and its main figure.
pub struct Figure<'a> {
    pub name: &'a str,
    pub headline: Markup,
    /// What the chart shows, for those who cannot see it.
    pub description: String,
    pub size: (usize, usize),
}

impl Figure<'_> {
    pub fn around(self, drawing: Markup) -> Markup {
        let (width, height) = self.size;
        html! {
            figure {
                figcaption {
                    span.name { (self.name) }
                    (self.headline)
                }
                svg viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(self.description) {
                    (drawing)
                }
            }
        }
    }
}
