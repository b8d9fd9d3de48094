//! Counts the lines that `display` would write, without writing them.

use super::{Class, Module};

impl Module {
    /// Gives each function and statement its line in the text, which are the spans that outlive
    /// resolution. The tree must have no comments.
    pub fn number_lines(&mut self) {
        let classes = self.classes.iter().map(Class::line_count);
        let paragraphs = classes.chain([self.statics.len(), self.externs.len()]);
        // An empty line follows each paragraph.
        let before: usize = paragraphs.filter(|&lines| lines > 0).map(|lines| lines + 1).sum();
        let mut line = before as u32;
        for function in &mut self.functions {
            line += 1;
            function.name.span.line = line;
            for block in &mut function.blocks {
                line += u32::from(block.label.is_some());
                for statement in &mut block.statements {
                    line += 1;
                    statement.span.line = line;
                }
            }
            // The closing brace, and the empty line.
            line += 2;
        }
    }
}

impl Class {
    fn line_count(&self) -> usize {
        match self.fields.len() + self.methods.len() {
            0 => 1,
            members => members + 2,
        }
    }
}
